"""The player that knows its opponent."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor, Player
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from .equilibrium import Equilibrium
from .optimal import Optimal
from .simple import BinarySearch, Naive
from .solvers.classes import classes_of
from .solvers.deadlines import plan
from .solvers.limits import check_characters, solving_for
from .solvers.naive_odds import forecast_naive
from .solvers.replies import PREDICTABLE, replies_to
from .solvers.rollouts import RolloutPlayer, write_book
from .strategy import PureStrategy, baseline_kind

NOT_AN_OPPONENT = "best-response answers a given opponent, so it cannot be one"


class BestResponse(PureStrategy):
    """Knows how its opponent plays, and searches for the most wins against it.

    It uses its own character too. With no opponent, it asks the fewest questions.
    """

    def __init__(self, setup: GuessWhoSetup, opponent: Player | None = None) -> None:
        super().__init__(setup)
        if isinstance(opponent, BestResponse):
            raise GuessGymError(NOT_AN_OPPONENT)
        self.opponent = opponent
        with solving_for("best-response"):
            self.method = _method(setup, opponent)

    def prefer(self, observations: Array) -> Ints:
        return self.method.prefer(observations)


def _method(setup: GuessWhoSetup, opponent: Player | None) -> PureStrategy:
    if opponent is None:
        return BinarySearch(setup) if setup.name_questions else Optimal(setup)
    actor = Actor(opponent, setup, "opponent")
    check_characters(setup.board)
    classes_of(setup)
    if kind := baseline_kind(setup, opponent, PREDICTABLE):
        return _AgainstPredictable(setup, kind)
    if baseline_kind(setup, opponent, [Naive]):
        return _AgainstNaive(setup)
    return _AgainstAnyone(setup, actor)


class _AgainstPredictable(PureStrategy):
    def __init__(self, setup: GuessWhoSetup, kind: type[PureStrategy]) -> None:
        super().__init__(setup)
        self._kind = kind
        replies_to(setup, kind)

    def prefer(self, observations: Array) -> Ints:
        return replies_to(self.setup, self._kind).moves(observations)


class _AgainstNaive(PureStrategy):
    def prefer(self, observations: Array) -> Ints:
        setup = self.setup
        return plan(setup, setup.standing(observations), forecast_naive(setup, observations))[0]


class _AgainstAnyone(PureStrategy):
    def __init__(self, setup: GuessWhoSetup, opponent: Actor) -> None:
        super().__init__(setup)
        self._rollouts = RolloutPlayer(setup, opponent)
        strategies = [Actor(ours, setup, "agent") for ours in (self._rollouts, Equilibrium(setup))]
        self._book = write_book(setup, opponent, strategies)

    def prefer(self, observations: Array) -> Ints:
        actions = np.array([self._book.get(bytes(row), -1) for row in observations], np.int64)
        unknown = actions < 0
        if unknown.any():
            actions[unknown] = self._rollouts.prefer(observations[unknown])
        return actions
