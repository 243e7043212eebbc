"""A costly move as a review shows it: text alone, for a page or a terminal."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..envs.arrays import Array

UNREADABLE = "an unreadable reply"
_SURE = 1 - 1e-9


class Mistake(NamedTuple):
    """What a card is made from."""

    case: str
    observation: Array
    played: int
    """An action, or `PASS` for an unreadable reply."""
    best: int
    played_value: float
    best_value: float


@dataclass(frozen=True)
class Choice:
    """One of the two moves."""

    move: str
    effects: list[str] = field(default_factory=list)
    """A line each, such as who answers yes."""


@dataclass(frozen=True)
class Card:
    board: str
    """Set in a fixed width; empty where the facts say it all."""
    facts: str
    played: Choice
    best: Choice
    why: str = ""
    """Why the best move is better."""
    stake: str = ""
    """What the move did to the chance of a win."""


def stake_text(best_value: float, played_value: float) -> str:
    """From values in which a win is 1 and a loss -1. Empty where the move cost no win."""
    before, after = (best_value + 1) / 2, (played_value + 1) / 2
    if round(before - after, 9) <= 0:
        return ""
    fall = f"from {_percent(before)} to {_percent(after)}"
    if before >= _SURE:
        return f"A sure win was thrown away: the chance fell {fall}."
    if 1 - after >= _SURE:
        return f"The last chance of a win was thrown away: it fell {fall}."
    return f"The chance of a win fell {fall}."


def _percent(share: float) -> str:
    return f"{100 * share:z.1f}".removesuffix(".0") + "%"


def some_of(names: list[str], most: int) -> str:
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
