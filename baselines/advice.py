"""Advice on a position, in the one form that all games give it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

__all__ = ["Advice"]


@dataclass(frozen=True)
class Advice:
    """What `advise` finds. `guessgym advise --json` has the same keys."""

    moves: list[dict[str, Any]]
    """The useful moves, best first: each one's `move` and `action`, then the game's figures."""
    fitting: list[str]
    """The secrets that are still possible, less any that are `withheld`."""
    agent: str
    choice: str | None = None
    """The agent's move; None where nothing is left to find out."""
    among: str = ""
    """The name of the list that `fitting` is from, where it has one."""
    exact: bool | None = None
    """Whether the moves' `value`s are proven. None where the agent is no optimum, and has none."""
    withheld: int = 0
    """How many more fit, and count in the figures, but are slurs and so are not spelt out."""
    played: str = ""
    """The game and its arguments, in a line."""

    @property
    def fitting_count(self) -> int:
        return len(self.fitting) + self.withheld


def texts(given: object) -> list[str]:
    """An argument that is one text, several, or None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [] if given is None else [str(given)]


def figures(move: dict[str, Any]) -> dict[str, str]:
    """A ranked move's figures, as a person reads them."""
    return {
        name: format(value, ".3f" if name == "value" else ".1%" if type(value) is float else ",")
        for name, value in move.items()
        if name not in ("move", "action")
    }
