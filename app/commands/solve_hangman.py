"""guessgym solve hangman, and guessgym solve adversarial-hangman"""

from typing import Annotated, Any

import typer

from ...envs.errors import unknown
from ...games import ADVERSARIAL_HANGMAN
from ..console import (
    JsonOption,
    SetOption,
    notify,
    parse_settings,
    print_json,
    print_table,
    solve,
)

_FILE_SETTINGS = "words", "test_words", "encoding", "column", "alphabet"
_SETTINGS = *_FILE_SETTINGS, "split", "split_seed", "test_size", "length"
_LIKELIEST_SHOWN = 3


@solve.command("hangman")
def solve_hangman(
    assignments: SetOption = None,
    equilibrium: Annotated[
        bool, typer.Option("--equilibrium", help="Let the host choose its words as it likes.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """The fewest mistakes on a list's words, each played out, by word length.

    --set takes the arguments that choose the words, such as words, split and length.

    Without --equilibrium, it also takes word_weights, hard_words and hard_rate.
    """
    if equilibrium:
        _show_equilibrium(_engine(assignments, _SETTINGS).setup.pool, as_json)
        return
    weighting = "word_weights", "hard_words", "hard_rate"
    _show_fewest(_engine(assignments, _SETTINGS + weighting).draw, as_json)


def _show_fewest(draw: Any, as_json: bool) -> None:
    """Under weights, a total is the weighted mean times the number of words that can be drawn."""
    import numpy as np

    from ...baselines.hangman.solvers.plans import each_length, opening_plan
    from ...baselines.hangman.solvers.search import integer_weights

    cases = draw.cases
    chances = np.ones(len(cases)) if draw.case_weights is None else draw.case_weights

    def row_of(words: Any) -> dict[str, Any]:
        own = chances[cases.rows_of_length(length := int(words.lengths[0]))]
        weights = integer_weights(own)
        ends: Any = opening_plan(words, None, weights)[:2]
        if weights is not None:
            ends = [end / int(weights.sum()) * len(words) for end in ends]
        share = float(own.sum() / chances.sum())
        return {"length": length, "words": len(words), "share": share, **_bounds(*ends)}

    rows = each_length(cases, row_of)
    if as_json:
        print_json(rows)
        return
    total = {"length": "all", "words": len(cases)}
    for end in ("lower", "upper"):
        total[end] = len(cases) * sum(row["share"] * row[end] / row["words"] for row in rows)
    cells = [
        (row["length"], f"{row['words']:,}", *_cells(row), _mean(row)) for row in [*rows, total]
    ]
    columns = "length", "words", "mistakes", "proven", "a word"
    print_table("Fewest mistakes on known words", columns, cells, 0)


def _show_equilibrium(pool: Any, as_json: bool) -> None:
    from ...baselines.hangman.solvers.equilibrium import equilibria_of, mean_bounds

    found, rows = equilibria_of(pool), list[dict[str, Any]]()
    for each in found:
        total, drawn = sum(each.weights), zip(each.words.words, each.weights, strict=True)
        host = {word: n / total for word, n in sorted(drawn, key=lambda pair: -pair[1]) if n}
        size = {"length": int(each.words.lengths[0]), "words": len(each.words)}
        rows.append(size | {"lower": each.lower, "upper": each.upper, "host": host})
    if as_json:
        print_json(rows)
        return
    lower, upper = mean_bounds(found)
    rows.append({"length": "all", "words": len(pool), "lower": lower, "upper": upper, "host": {}})
    cells = [
        (
            row["length"],
            f"{row['words']:,}",
            f"{row['lower']:.3f}",
            f"{row['upper']:.3f}",
            likeliest,
        )
        for row in rows
        for likeliest in [", ".join(list(row["host"])[:_LIKELIEST_SHOWN])]
    ]
    columns = "length", "words", "lower", "upper", "the host's likeliest words"
    print_table("Mean mistakes at the equilibrium", columns, cells, 0)


@solve.command("adversarial-hangman")
def solve_adversarial_hangman(
    assignments: SetOption = None,
    seconds: Annotated[
        float, typer.Option(min=0, help="Settle for bounds on the guarantee after this long.")
    ] = 60,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Run the Python file that adversary names.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """The fewest mistakes against a cheater, and the guarantee against any, by word length.

    --set takes adversary, and the arguments that choose the words, such as length.
    """
    from ...baselines.hangman.solvers.plans import each_length, opening_plan
    from ...envs.hangman.minimax import solve_lengths

    engine = _engine(assignments, (*_SETTINGS, "adversary"), allow_code)
    pool = engine.setup.pool
    name = engine.adversary if isinstance(engine.adversary, str) else type(engine.host).__name__
    best: list[Any]
    best = values = solve_lengths(pool, seconds=seconds)
    if engine.adversary != "minimax":
        best = each_length(pool, lambda words: opening_plan(words, engine.host))
    rows: list[dict[str, Any]] = [
        {"length": value.length, "words": value.words, **_bounds(value.lower, value.upper)}
        | {"best_response": {"adversary": name, **_bounds(plan.lower, plan.upper)}}
        for value, plan in zip(values, best, strict=True)
    ]
    if as_json:
        print_json(rows)
    else:
        cells = [
            (row["length"], f"{row['words']:,}", *_cells(row), *_cells(row["best_response"]))
            for row in rows
        ]
        columns = "length", "words", "guarantee against any", "proven", f"against {name}", "proven"
        print_table("Fewest mistakes against a cheater", columns, cells, 0)
    if unsolved := sum(not value.exact for value in values):
        notify(
            f"note: time ran out with only bounds for {unsolved} of {len(values)} lengths; "
            "a larger --seconds may narrow them"
        )


def _engine(assignments: list[str] | None, names: tuple[str, ...], allow_code: bool = False) -> Any:
    """The cheater's, whose words are by default the whole list."""
    from ...agents.loading.consent import consenting
    from ...experiments.evaluation import open_engine

    settings = parse_settings(assignments)
    for name in settings:
        if name not in names:
            raise unknown("setting", name, names)
    with consenting(allow_code):
        return open_engine(ADVERSARIAL_HANGMAN, settings)


def _bounds(lower: float, upper: float) -> dict[str, Any]:
    exact = lower == upper
    return {"lower": lower, "upper": upper, "exact": exact, "value": lower if exact else None}


def _cells(row: dict[str, Any]) -> tuple[str, str]:
    if row["lower"] == row["upper"]:
        return f"{row['lower']:,.0f}", "exact"
    return f"{row['lower']:,.0f} to {row['upper']:,.0f}", "bounds"


def _mean(row: dict[str, Any]) -> str:
    return " to ".join(f"{end / row['words']:.3f}" for end in sorted({row["lower"], row["upper"]}))
