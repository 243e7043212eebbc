"""What the solvers can know of an opponent."""

from typing import Any

import numpy as np

from ...envs.arrays import Array, Floats, Ints
from ...envs.core.players import Actor, Chance
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from ..agent import Uniform
from .equilibrium import EQUILIBRIA, Equilibrium, EvenEquilibrium
from .optimal import Optimal
from .simple import BinarySearch, Greedy, Naive
from .solvers.matches import no_draws
from .strategy import baseline_kind

PREDICTABLE = (Greedy, Optimal, BinarySearch, *EQUILIBRIA)
"""The chance of their next move follows from the two standing sets, which both players see."""


def predictable_kind(setup: GuessWhoLayout, player: object) -> type[Any] | None:
    """Which of `PREDICTABLE` plays on each board of `setup` as this player does."""
    kind = baseline_kind(setup, player, PREDICTABLE)
    dealt = not isinstance(setup, GuessWhoSetup)
    return EvenEquilibrium if kind is Equilibrium and dealt else kind


def player_on(board: GuessWhoSetup, player: Any, setup: GuessWhoLayout) -> Any:
    """A player of `setup`, as one of the fixed game on `board`. A baseline stays a baseline."""
    if kind := predictable_kind(setup, player) or baseline_kind(setup, player, [Uniform, Naive]):
        return kind(board)
    return player if board == setup else Stranger(player, setup, board)


def as_naive(setup: GuessWhoLayout, player: Any) -> Any:
    """Where every action is a question about traits, `random` is `naive`, whose odds are known."""
    only_traits = not setup.official and len(set(setup.name_actions)) == 1
    return Naive(setup) if only_traits and baseline_kind(setup, player, [Uniform]) else player


class Stranger:
    """A player that no solver knows by its class. It plays the fixed game on any `board` given."""

    def __init__(
        self, player: Any, setup: GuessWhoLayout, board: GuessWhoSetup | None = None
    ) -> None:
        self._actor = Actor(player, setup, "opponent")
        self._traits = np.zeros(0, np.bool_) if board is None else board.answers.ravel()
        self.sampled = self._actor.chance is Chance.STATED

    def predict(self, observations: Array) -> tuple[Ints, None]:
        return self._actor.act(self._with_board(observations), no_draws), None

    def probabilities(self, observations: Array) -> Floats:
        return self._actor.chances(self._with_board(observations))

    def _with_board(self, observations: Array) -> Array:
        return np.hstack([observations, np.tile(self._traits, (len(observations), 1))])
