"""The player that knows its opponent."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.players import Player as AnyPlayer
from ...envs.players import Seat
from .classes import classes_of
from .deadlines import plan
from .limits import check_characters, solving_for
from .naive_odds import forecast_naive
from .optimal import Optimal
from .player import Player, baseline_kind
from .rehearsal import forecast_by_rehearsal
from .replies import PREDICTABLE, replies_to
from .simple import BinarySearch, GreedyStatic, Naive

NOT_AN_OPPONENT = "best-response answers a given opponent, so it cannot be one"
# A rehearsal can be wrong, so this much weight goes to finishing sooner whatever it says.
_DOUBT = 0.05
_DOUBT_DECAY = 0.7


class BestResponse(Player):
    """The most wins possible against the environment's opponent, using its own character too.

    With no opponent, the fewest questions.
    """

    def __init__(self, setup: GuessWhoSetup, opponent: AnyPlayer | None) -> None:
        super().__init__(setup)
        if isinstance(opponent, BestResponse):
            raise GuessGymError(NOT_AN_OPPONENT)
        self.opponent = opponent
        with solving_for("best-response"):
            if opponent is None:
                self._alone = BinarySearch(setup) if setup.name_questions else Optimal(setup)
                return
            self._seat = Seat(opponent, setup, "opponent")
            check_characters(setup.board)
            classes_of(setup)
            if kind := baseline_kind(setup, opponent, PREDICTABLE):
                replies_to(setup, kind)

    def prefer(self, observations: Array) -> Ints:
        setup, opponent = self.setup, self.opponent
        if opponent is None:
            return self._alone.prefer(observations)
        if kind := baseline_kind(setup, opponent, PREDICTABLE):
            return replies_to(setup, kind).moves(observations)
        if baseline_kind(setup, opponent, [Naive]):
            forecasts = forecast_naive(setup, observations)
        else:
            forecasts = forecast_by_rehearsal(setup, self._seat, observations)
            if not baseline_kind(setup, opponent, [GreedyStatic]):
                haste = _DOUBT * _DOUBT_DECAY ** np.arange(len(setup.board) + 1)
                forecasts = forecasts._replace(alive=forecasts.alive + haste)
        return plan(setup, setup.standing(observations), forecasts)[0]
