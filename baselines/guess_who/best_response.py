"""The player that knows its opponent."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor
from ...envs.core.players import Player as AnyPlayer
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from .classes import classes_of
from .deadlines import plan
from .equilibrium import Equilibrium
from .limits import check_characters, solving_for
from .naive_odds import forecast_naive
from .optimal import Optimal
from .playbook import write_playbook
from .player import Player, baseline_kind
from .rehearsal import Rehearser
from .replies import PREDICTABLE, replies_to
from .simple import BinarySearch, Naive

NOT_AN_OPPONENT = "best-response answers a given opponent, so it cannot be one"


class BestResponse(Player):
    """The most wins possible against the environment's opponent, using its own character too.

    With no opponent, the fewest questions.
    """

    def __init__(self, setup: GuessWhoSetup, opponent: AnyPlayer | None = None) -> None:
        super().__init__(setup)
        if isinstance(opponent, BestResponse):
            raise GuessGymError(NOT_AN_OPPONENT)
        self.opponent = opponent
        with solving_for("best-response"):
            self._method = _method(setup, opponent)

    def prefer(self, observations: Array) -> Ints:
        return self._method.prefer(observations)


def _method(setup: GuessWhoSetup, opponent: AnyPlayer | None) -> Player:
    if opponent is None:
        return BinarySearch(setup) if setup.name_questions else Optimal(setup)
    seat = Actor(opponent, setup, "opponent")
    check_characters(setup.board)
    classes_of(setup)
    if kind := baseline_kind(setup, opponent, PREDICTABLE):
        return _AgainstPredictable(setup, kind)
    if baseline_kind(setup, opponent, [Naive]):
        return _AgainstNaive(setup)
    return _AgainstAnyone(setup, seat)


class _AgainstPredictable(Player):
    def __init__(self, setup: GuessWhoSetup, kind: type[Player]) -> None:
        super().__init__(setup)
        self._kind = kind
        replies_to(setup, kind)

    def prefer(self, observations: Array) -> Ints:
        return replies_to(self.setup, self._kind).moves(observations)


class _AgainstNaive(Player):
    def prefer(self, observations: Array) -> Ints:
        setup = self.setup
        return plan(setup, setup.standing(observations), forecast_naive(setup, observations))[0]


class _AgainstAnyone(Player):
    def __init__(self, setup: GuessWhoSetup, opponent: Actor) -> None:
        super().__init__(setup)
        self._rehearser = Rehearser(setup, opponent)
        strategies = [Actor(ours, setup, "agent") for ours in (self._rehearser, Equilibrium(setup))]
        self._book = write_playbook(setup, opponent, strategies)

    def prefer(self, observations: Array) -> Ints:
        actions = np.array([self._book.get(bytes(row), -1) for row in observations], np.int64)
        unknown = actions < 0
        if unknown.any():
            actions[unknown] = self._rehearser.prefer(observations[unknown])
        return actions
