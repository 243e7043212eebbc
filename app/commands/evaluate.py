"""guessgym eval"""

import math
from pathlib import Path
from typing import Annotated, Any
from zlib import crc32

import typer

from ...envs.errors import GuessGymError
from ..console import (
    AllowCodeOption,
    EpisodesOption,
    GameArgument,
    JsonOption,
    SeedOption,
    SetOption,
    WrapperOption,
    app,
    notify,
    parse_settings,
    print_json,
    print_table,
    progress,
    say,
)

ModelsOption = Annotated[
    list[str] | None,
    typer.Option("--model", help="A language model's name on its server; two are compared."),
]
BaseUrlOption = Annotated[str | None, typer.Option(help="That OpenAI-compatible server's address.")]
RequestOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="For the server, as in temperature=0."),
]


@app.command("eval")
def evaluate_agents(
    game: GameArgument,
    agents: Annotated[
        list[str] | None, typer.Argument(help="Names, saved policies, or FILE.py:NAME.")
    ] = None,
    settings: SetOption = None,
    episodes: EpisodesOption = None,
    seed: SeedOption = 0,
    allow_pickle: Annotated[
        bool, typer.Option("--allow-pickle", help="Load .zip models, which runs code in them.")
    ] = False,
    allow_code: AllowCodeOption = False,
    wrappers: WrapperOption = None,
    regret: Annotated[
        bool, typer.Option("--regret", help="Also give the reward lost against best play.")
    ] = False,
    models: ModelsOption = None,
    base_url: BaseUrlOption = None,
    request: RequestOption = None,
    concurrency: Annotated[int, typer.Option(help="Most requests at once.")] = 8,
    timeout: Annotated[float, typer.Option(help="Most seconds for a whole request.")] = 300,
    as_json: JsonOption = False,
) -> None:
    """Play agents on the same games and compare them."""
    from ...agents.language.model import LanguageModel, usage_note
    from ...agents.language.server import ChatServer
    from ...agents.loading.consent import consenting
    from ...agents.loading.game_files import load_game
    from ...baselines.agent import RandomAgent
    from ...envs.core.players import bare
    from ...experiments.evaluation import Match, open_engine

    agents, models = agents or [], models or [""] * bool(base_url)
    if not (agents or models) or len(set(models)) < len(models):
        raise GuessGymError("name at least one agent, or a --model, and each model once")
    with consenting(allow_code, allow_pickle):
        engine = open_engine(load_game(game), parse_settings(settings))
        matches = [Match(agent, engine, episodes, seed, wrappers or (), regret) for agent in agents]
    # It outlives only a command that fails or is killed, which then pays for no reply twice.
    replies = Path(f"replies-{crc32(repr((game, settings, seed, *models)).encode()):08x}.sqlite")
    for model in models:
        server = ChatServer(model, base_url or "", parse_settings(request), timeout)
        player = LanguageModel(server, concurrency, replies)
        matches.append(Match(player, engine, episodes, seed, regret=regret))
    score = f"mean_{engine.game.score}"
    results: list[dict[str, Any]] = []
    first = None
    for agent, match in zip(agents + models, matches, strict=True):
        with progress(agent) as report:
            result = match.evaluate(report)
        names = ["episodes", "win_rate", score, "masked_moves"]
        names += ["mean_regret", "inexact_share"] * regret
        fields = {name: getattr(result, name) for name in names}
        if result.inexact_share:
            notify(f"note: {agent}'s regret is not exact on {result.inexact_share:.1%} of moves")
        sides = bare(match.agent), engine.opponent
        if match.exhaustive and any(isinstance(side, RandomAgent) for side in sides):
            notify(f"note: chance has a part in {agent}'s figures; --episodes plays more games")
        flag = {"seen_test_words": result.seen_test_words} if result.seen_test_words else {}
        results.append({"agent": agent} | fields | flag)
        if result.transcripts:
            results[-1] |= result.usage
            notify(usage_note(agent, result.transcripts))
            if first and result.episodes > 1:
                results[-1] |= _difference(result, first, regret, engine.opponent is not None)
            first = first or result
    if models:
        replies.unlink(missing_ok=True)
    if as_json:
        print_json(results)
        return
    means = [score, *["mean_regret"] * regret]
    print_table(
        engine.game.name,
        ["agent", "episodes", "wins", *(name.replace("_", " ") for name in means)],
        (
            [row["agent"], f"{row['episodes']:,}", f"{row['win_rate']:.1%}"]
            + [f"{row[name]:.3f}" for name in means]
            for row in results
        ),
    )
    for row in (row for row in results if "difference" in row):
        say(
            f"{row['agent']} minus {models[0]}: {row['difference']:+.3f} in {row['measure']} "
            f"(95% interval {row['difference_low']:.3f} to {row['difference_high']:.3f})"
        )


def _difference(result: Any, other: Any, regret: bool, race: bool) -> dict[str, Any]:
    """Paired by game. A model may answer otherwise each time, so no figure is exact."""
    from ...experiments.intervals import Sample, difference

    def sample(each: Any) -> Sample:
        games, weights = each.per_episode, each.tallies.weights
        values = each.tallies.regrets if regret else games.won if race else games.scores
        return Sample(values[None], True, each.episodes, math.inf, weights=weights)

    measure = "mean_regret" if regret else "win_rate" if race else f"mean_{result.score_name}"
    found = difference(sample(result), sample(other))
    ends = {"difference_low": found.low, "difference_high": found.high}
    return {"measure": measure, "difference": found.value} | ends
