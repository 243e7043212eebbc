"""guessgym list"""

from ...envs.core.spec import GAMES
from ..console import JsonOption, app, print_json, print_table, say


@app.command("list")
def list_games(as_json: JsonOption = False) -> None:
    """List the games and their agents."""
    listing = [(g, {name: g.describe(name) for name in g.agent_names()}) for g in GAMES.values()]
    if as_json:
        games = [{"game": g.name, "id": g.env_id, "agents": list(agents)} for g, agents in listing]
        print_json(games)
        return
    for game, agents in listing:
        print_table(f"{game.name} ({game.env_id})", ["agent", "strategy"], agents.items(), labels=2)
    say("The path of a saved policy works wherever an agent's name does.")
