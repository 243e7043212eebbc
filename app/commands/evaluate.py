"""guessgym eval"""

from pathlib import Path
from typing import Annotated, Any
from zlib import crc32

import typer

from ...envs.errors import GuessGymError
from ..console import (
    AllowCodeOption,
    GameArgument,
    JsonOption,
    SeedOption,
    SetOption,
    app,
    notify,
    parse_settings,
    print_json,
    print_table,
    progress,
)

ModelOption = Annotated[str | None, typer.Option(help="A language model's name on its server.")]
BaseUrlOption = Annotated[str | None, typer.Option(help="That OpenAI-compatible server's address.")]
RequestOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="For the server, as in max_tokens=20."),
]


@app.command("eval")
def evaluate_agents(
    game: GameArgument,
    agents: Annotated[
        list[str] | None, typer.Argument(help="Names, saved policies, or FILE.py:NAME.")
    ] = None,
    settings: SetOption = None,
    episodes: Annotated[
        int | None, typer.Option(help="Draw this many games; by default every case is played once.")
    ] = None,
    seed: SeedOption = 0,
    allow_pickle: Annotated[
        bool, typer.Option("--allow-pickle", help="Load .zip models, which runs code in them.")
    ] = False,
    allow_code: AllowCodeOption = False,
    wrappers: Annotated[
        list[str] | None,
        typer.Option("--wrapper", help="One that the agents were trained under; innermost first."),
    ] = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    request: RequestOption = None,
    concurrency: Annotated[int, typer.Option(help="Most requests at once.")] = 8,
    as_json: JsonOption = False,
) -> None:
    """Play agents on the same games and compare them."""
    from ...agents.language.model import LanguageModel, usage_note
    from ...agents.language.server import ChatServer
    from ...agents.loading.consent import consenting
    from ...agents.loading.game_files import load_game
    from ...experiments.evaluation import Match, open_engine

    if not (agents or model):
        raise GuessGymError("name at least one agent, or a --model")
    agents = agents or []
    with consenting(allow_code, allow_pickle):
        engine = open_engine(load_game(game), parse_settings(settings))
        matches = [Match(agent, engine, episodes, seed, wrappers or ()) for agent in agents]
    # It outlives only a command that fails or is killed, which then pays for no reply twice.
    replies = Path(f"replies-{crc32(repr((game, settings, seed, model)).encode()):08x}.sqlite")
    if model or base_url:
        server = ChatServer(model or "", base_url or "", parse_settings(request))
        matches.append(Match(LanguageModel(server, concurrency, replies), engine, episodes, seed))
        agents.append(str(model))
    score = f"mean_{engine.game.score}"
    results: list[dict[str, Any]] = []
    for agent, match in zip(agents, matches, strict=True):
        with progress(agent) as report:
            result = match.evaluate(report)
        fields = {name: getattr(result, name) for name in ("episodes", "win_rate", score)}
        flag = {"seen_test_words": result.seen_test_words} if result.seen_test_words else {}
        results.append({"agent": agent} | fields | flag)
        if result.transcripts:
            results[-1] |= result.usage
            notify(usage_note(agent, result.transcripts))
            replies.unlink()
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
