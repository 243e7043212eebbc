"""guessgym list"""

from ...agents.games.configs import RECOMMENDED
from ...envs.core.spec import GAMES
from ..console import JsonOption, app, print_json, print_table, say


@app.command("list")
def list_games(as_json: JsonOption = False) -> None:
    """List the games, their agents, and the training configs to start with."""
    if as_json:
        print_json(
            [
                {"game": name, "id": game.env_id, "agents": game.agent_names()}
                | {"train_configs": RECOMMENDED.get(name, {})}
                for name, game in GAMES.items()
            ]
        )
        return
    for name, game in GAMES.items():
        agents = [(agent, game.describe(agent)) for agent in game.agent_names()]
        print_table(f"{name} ({game.env_id})", ["agent", "strategy"], agents, labels=2)
    say("The path of a saved policy works wherever an agent's name does.")
    configs = [(game, *names.values()) for game, names in RECOMMENDED.items()]
    print_table("Configs for guessgym train", ["game", "quick", "strongest"], configs, labels=3)
