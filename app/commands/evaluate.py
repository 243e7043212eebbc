"""guessgym eval"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from zlib import crc32

import typer

from ...envs.errors import GuessGymError
from ..console import (
    AllowCodeOption,
    EpisodesOption,
    GameArgument,
    JsonOption,
    SampleOption,
    SeedOption,
    SetOption,
    WrapperOption,
    app,
    game_arguments,
    notify,
    parse_settings,
    print_json,
    print_table,
    progress,
    say,
)

if TYPE_CHECKING:
    from ...experiments.evaluation import Match
    from ...experiments.outcomes import Evaluation, Totals

Row = dict[str, Any]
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
    sample: SampleOption = False,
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
    from ...agents.language.model import LanguageModel
    from ...agents.language.server import ChatServer, refuse_aliases
    from ...agents.loading.consent import consenting
    from ...agents.loading.game_files import load_game
    from ...experiments.evaluation import Match, as_written, open_engine

    agents = agents or []
    models = models or ([""] if base_url else [])
    if not (agents or models) or len(set(models)) < len(models):
        raise GuessGymError("name at least one agent, or a --model, and each model once")
    deterministic = False if sample else None
    with consenting(allow_code, allow_pickle):
        spec = load_game(game)
        arguments = game_arguments(settings, spec)
        engine = open_engine(spec, arguments, deterministic)
        match_of = partial(Match, engine=engine, episodes=episodes, seed=seed, regret=regret)
        matches = [
            match_of(agent, wrappers=wrappers or (), deterministic=deterministic)
            for agent in agents
        ]
    # It outlives only a command that fails or is killed, which then pays for no reply twice.
    replies = Path(f"replies-{crc32(repr((game, settings, seed, *models)).encode()):08x}.sqlite")
    servers = [
        ChatServer(name, base_url or "", parse_settings(request), timeout) for name in models
    ]
    model_matches = [match_of(LanguageModel(server, concurrency, replies)) for server in servers]
    refuse_aliases(servers)

    rows = list(map(_agent_row, agents, matches))
    rows += _model_rows(models, model_matches)
    if models:
        replies.unlink(missing_ok=True)
    written = as_written(engine, arguments)
    if as_json:
        played = {"game": spec.name, "conditions": spec.conditions(written), "sample": sample}
        print_json([row | played for row in rows])
        return
    title = spec.caption(written) + (", sampled" if sample else "")
    _print_rows(title, rows, [f"mean_{spec.score}", *["mean_regret"] * regret])


def _agent_row(name: str, match: "Match") -> Row:
    from ...envs.core.players import Chance, chance_of
    from ...experiments.outcomes import Totals

    totals = Totals()
    with progress(name) as report:
        for batch in match.batches(report):
            totals.add(batch)
    sides = [side for side in (match.agent, match.engine.opponent) if side is not None]
    if match.exhaustive and Chance.STATED in map(chance_of, sides):
        notify(f"note: chance has a part in {name}'s figures; --episodes plays more games")
    return _row(name, match, totals)


def _model_rows(names: list[str], matches: list["Match"]) -> Iterator[Row]:
    """Each model after the first is compared with that one."""
    from ...agents.language.model import usage_note
    from ...experiments.outcomes import Totals

    first = None
    for name, match in zip(names, matches, strict=True):
        with progress(name) as report:
            result = match.joined(match.batches(report))
        totals = Totals()
        totals.add(result)
        row = _row(name, match, totals) | result.usage
        notify(usage_note(name, result.transcripts))
        if first is None:
            first = result
        elif result.episodes > 1:
            row["compared_with"] = names[0]
            row |= _difference(result, first, match)
        yield row


def _row(name: str, match: "Match", totals: "Totals") -> Row:
    from ...experiments.evaluation import masked_notice

    row = {
        "agent": name,
        "episodes": totals.episodes,
        "win_rate": totals.win_rate,
        f"mean_{match.engine.game.score}": totals.mean_score,
        "masked_moves": totals.masked_moves,
    }
    if match.solver:
        row |= {"mean_regret": totals.mean_regret, "inexact_share": totals.inexact_share}
    if match.seen_test_words:
        row["seen_test_words"] = match.seen_test_words
    if totals.masked_moves:
        notify(f"note: {name}: {masked_notice(totals.masked_moves, totals.moves)}")
    if totals.inexact_share:
        notify(f"note: {name}'s regret is not exact on {totals.inexact_share:.1%} of moves")
    return row


def _print_rows(title: str, rows: list[Row], means: list[str]) -> None:
    columns = ["agent", "episodes", "wins", *(name.replace("_", " ") for name in means)]
    cells = [
        [row["agent"], f"{row['episodes']:,}", f"{row['win_rate']:.1%}"]
        + [f"{row[name]:.3f}" for name in means]
        for row in rows
    ]
    print_table(title, columns, cells)
    for row in rows:
        if "difference" in row:
            say(_difference_line(row))


def _difference(result: "Evaluation", first: "Evaluation", match: "Match") -> Row:
    from ...experiments.paired import paired_difference

    scoring = match.engine.game.part("scoring")(match.engine)
    measure, found = paired_difference(result, first, scoring)
    row: Row = {"measure": measure, "difference": found.value}
    if found.why_none:
        return row | {"difference_low": None, "difference_high": None, "why_none": found.why_none}
    return row | {"difference_low": found.low, "difference_high": found.high}


def _difference_line(row: Row) -> str:
    if "why_none" in row:
        interval = f"no interval: {row['why_none']}"
    else:
        interval = f"95% interval {row['difference_low']:.3f} to {row['difference_high']:.3f}"
    names = f"{row['agent']} minus {row['compared_with']}"
    return f"{names}: {row['difference']:+.3f} in {row['measure']} ({interval})"
