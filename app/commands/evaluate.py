"""guessgym eval"""

from typing import Annotated, Any

import typer

from ...envs.core.spec import find_game
from ..console import (
    GameArgument,
    JsonOption,
    SeedOption,
    SetOption,
    app,
    parse_settings,
    print_json,
    print_table,
    progress,
)


@app.command("eval")
def evaluate_agents(
    game: GameArgument,
    agents: Annotated[list[str], typer.Argument(help="Names, saved policies, or FILE.py:NAME.")],
    settings: SetOption = None,
    episodes: Annotated[
        int | None, typer.Option(help="Draw this many games; by default every case is played once.")
    ] = None,
    seed: SeedOption = 0,
    allow_pickle: Annotated[
        bool, typer.Option("--allow-pickle", help="Load .zip models, which runs code in them.")
    ] = False,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Run the Python files and .zip models named.")
    ] = False,
    wrappers: Annotated[
        list[str] | None,
        typer.Option("--wrapper", help="One that the agents were trained under; innermost first."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Play agents on the same games and compare them."""
    from ...experiments.evaluation import Match, open_engine

    consent = allow_pickle, allow_code
    engine = open_engine(find_game(game), parse_settings(settings), *consent)
    matches = [Match(agent, engine, episodes, seed, *consent, wrappers or ()) for agent in agents]
    score = f"mean_{engine.game.score}"
    results: list[dict[str, Any]] = []
    for agent, match in zip(agents, matches, strict=True):
        with progress(agent) as report:
            result = match.evaluate(report)
        fields = {name: getattr(result, name) for name in ("episodes", "win_rate", score)}
        flag = {"seen_test_words": result.seen_test_words} if result.seen_test_words else {}
        results.append({"agent": agent} | fields | flag)
    if as_json:
        print_json(results)
        return
    print_table(
        engine.game.name,
        ["agent", "episodes", "wins", score.replace("_", " ")],
        (
            [row["agent"], f"{row['episodes']:,}", f"{row['win_rate']:.1%}", f"{row[score]:.3f}"]
            for row in results
        ),
    )
