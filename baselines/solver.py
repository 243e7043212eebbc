"""Best play from any position: the `solver` part of a game's description."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from ..envs.arrays import Array, Bools, Floats, Ints


class Values(NamedTuple):
    """A row a position."""

    moves: Floats
    """The expected reward from here on of each action, with best play afterwards.

    A masked action has what the rules charge for it. One more column, last so that `PASS` indexes
    it, is for a wasted turn. Where the game is already won, all are 0.
    """
    exact: Bools
    """False where a search was cut short, so that the row holds the best values found."""


class WorstCase(NamedTuple):
    """What an opponent who knows a player can force: a mean score, or in a race a win rate."""

    value: float
    exact: bool
    """False where an opponent may be able to force worse still."""
    margin: float = 0.0
    """Half the 95% interval of a value that comes from sampled games."""


class Solver(ABC):
    """For games like those of `engine`. Making one raises `no_optimum` where none is known.

    Values ignore a limit on lives or turns that best play from the start would never reach.
    """

    games_at_once: int | None = None
    """The most drawn games that a batch should hold, for one that solves each game's board."""
    batch_size = 2048
    """Otherwise, how many games it is asked about together."""

    def __init__(self, engine: Any) -> None:
        self.engine = engine
        self.setup = engine.setup

    @abstractmethod
    def values(self, observations: Array) -> Values:
        """For a checked batch. It may come from any play, however bad."""

    def values_for(self, observations: Array, actions: Ints) -> Values:
        """Only the best move and the given one need a value; the others may be left at -inf."""
        return self.values(observations)

    def puzzles(self, observations: Array) -> Array:
        """Equal rows for positions that a review should show as one, where a move costs alike."""
        return observations

    def cut_short(self, ended: Any) -> Bools:
        """Which games of a finished batch such a limit ended."""
        cut: Bools = ended.truncated
        return cut

    def worst_case(self, player: Any) -> WorstCase | None:
        """Where it can be worked out without luck, and otherwise None."""
        return None

    def challengers(self, player: Any) -> list[dict[str, Any]]:
        """Where that is None: arguments that put hard opponents in the game, to play against."""
        return []

    def game_value(self) -> tuple[float, float] | None:
        """Proven bounds, the lower first, on the best worst case that any player can have."""
        return None
