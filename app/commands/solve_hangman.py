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
    progress,
    solve,
)

_SETTINGS = ("words", "test_words", "alphabet", "split", "split_seed", "test_size", "length")


@solve.command("hangman")
def solve_hangman(assignments: SetOption = None, as_json: JsonOption = False) -> None:
    """The fewest mistakes in all on a list's words, each played out, by word length.

    --set takes words, test_words, alphabet, split, split_seed, test_size and length.
    """
    from ...baselines.hangman.solvers.plans import opening_plans

    pool = _engine(assignments, _SETTINGS).setup.pool
    with progress("lengths searched") as report:
        plans = opening_plans(pool, None, report)
    rows = [{"length": n, "words": len(pool.rows_of_length(n)), **_bounds(plans[n])} for n in plans]
    if as_json:
        print_json(rows)
        return
    total = {key: sum(row[key] for row in rows) for key in ("words", "lower", "upper")}
    cells = [
        (row["length"], f"{row['words']:,}", *_cells(row), _mean(row))
        for row in [*rows, {"length": "all", **total}]
    ]
    columns = "length", "words", "mistakes", "proven", "a word"
    print_table("Fewest mistakes on known words", columns, cells, 0)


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

    --set takes adversary, words, test_words, alphabet, split, split_seed, test_size and length.
    """
    from ...baselines.hangman.solvers.plans import opening_plans
    from ...envs.hangman.minimax import solve_lengths

    engine = _engine(assignments, (*_SETTINGS, "adversary"), allow_code)
    pool = engine.setup.pool
    name = engine.adversary if isinstance(engine.adversary, str) else type(engine.host).__name__
    with progress("lengths solved") as report:
        values = solve_lengths(pool, seconds=seconds, report=report)
    best: dict[int, Any] = {value.length: value for value in values}
    if engine.adversary != "minimax":
        with progress(f"lengths searched against {name}") as report:
            best = opening_plans(pool, engine.host, report)
    rows: list[dict[str, Any]] = [
        {"length": value.length, "words": value.words, **_bounds(value)}
        | {"best_response": {"adversary": name, **_bounds(best[value.length])}}
        for value in values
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


def _bounds(found: Any) -> dict[str, Any]:
    exact = found.lower == found.upper
    value = found.lower if exact else None
    return {"lower": found.lower, "upper": found.upper, "exact": exact, "value": value}


def _cells(row: dict[str, Any]) -> tuple[str, str]:
    if row["lower"] == row["upper"]:
        return f"{row['lower']:,}", "exact"
    return f"{row['lower']:,} to {row['upper']:,}", "bounds"


def _mean(row: dict[str, Any]) -> str:
    return " to ".join(f"{end / row['words']:.3f}" for end in sorted({row["lower"], row["upper"]}))
