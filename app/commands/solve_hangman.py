"""guessgym solve adversarial-hangman"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...envs.errors import unknown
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

if TYPE_CHECKING:
    from ...envs.hangman.minimax import LengthValue

_SETTINGS = ("words", "split", "split_seed", "test_size", "length")


@solve.command("adversarial-hangman")
def solve_adversarial_hangman(
    assignments: SetOption = None,
    seconds: Annotated[
        float, typer.Option(min=0, help="Settle for proven bounds after this much search.")
    ] = 60,
    as_json: JsonOption = False,
) -> None:
    """The mistakes that a perfect cheater forces from a perfect guesser, by word length.

    --set takes words, split, split_seed, test_size and length.
    """
    from ...envs.hangman.minimax import solve_lengths
    from ...envs.hangman.setup import hangman_setup

    settings = parse_settings(assignments)
    for name in settings:
        if name not in _SETTINGS:
            raise unknown("setting", name, _SETTINGS)
    pool = hangman_setup(**{"split": "all", **settings}).pool
    with progress("lengths solved") as report:
        values = solve_lengths(pool, seconds=seconds, report=report)
    if as_json:
        print_json([_as_object(value) for value in values])
    else:
        rows = [(value.length, f"{value.words:,}", *_as_cells(value)) for value in values]
        print_table(
            "Mistakes under perfect play", ("length", "words", "mistakes", "proven"), rows, 0
        )
    unsolved = sum(not value.exact for value in values)
    if unsolved:
        notify(
            f"note: time ran out with only bounds for {unsolved} of {len(values)} lengths; "
            "a larger --seconds may narrow them"
        )


def _as_object(value: "LengthValue") -> dict[str, object]:
    return {**asdict(value), "exact": value.exact, "value": value.lower if value.exact else None}


def _as_cells(value: "LengthValue") -> tuple[object, str]:
    return (value.lower, "exact") if value.exact else (f"{value.lower} to {value.upper}", "bounds")
