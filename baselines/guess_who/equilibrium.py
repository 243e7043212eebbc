"""The player that is hardest to exploit."""

import numpy as np

from ...envs.arrays import Array
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from ..agent import RandomAgent
from .solvers.limits import BOARDS_AT_ONCE, solving_for
from .solvers.mixtures import Mixture, even_mixture, learned_mixture
from .solvers.race import solved_race
from .strategy import by_board


class Equilibrium(RandomAgent[GuessWhoLayout]):
    """Plays to win against perfect play, and mixes its best moves so that it is hard to exploit.

    It watches both boards, so it gambles when behind. It ignores its own character.
    """

    revision = 2

    def __init__(self, setup: GuessWhoLayout, seed: int | None = None) -> None:
        super().__init__(setup, seed)
        if isinstance(setup, GuessWhoSetup):
            with solving_for("equilibrium"):
                solved_race(setup)
            self.mixture_on(setup)
        else:
            self.games_at_once = BOARDS_AT_ONCE

    def mixture_on(self, board: GuessWhoSetup) -> Mixture:
        """Learning would take far longer than the games on a board that was dealt."""
        return learned_mixture(board) if board == self.setup else even_mixture(board)

    def options(self, observations: Array) -> Array:
        if isinstance(self.setup, GuessWhoSetup):
            return self._weights_on(self.setup, observations)
        weights = np.empty((len(observations), self.setup.action_count), np.uint8)
        with solving_for("equilibrium"):
            for board, rows, seen in by_board(self.setup, observations):
                weights[rows] = self._weights_on(board, seen)
        return weights

    def _weights_on(self, board: GuessWhoSetup, observations: Array) -> Array:
        rival_rows = solved_race(board).rival_rows(board.opponent_standing(observations))
        weights = self.mixture_on(board).weigh(board.standing(observations), rival_rows)
        allowed = board.allowed(observations)
        weights *= allowed
        over = ~weights.any(axis=1)
        weights[over] = allowed[over]
        return weights


class EvenEquilibrium(Equilibrium):
    """On a fixed board, it plays as `equilibrium` does where each game is dealt a board."""

    def mixture_on(self, board: GuessWhoSetup) -> Mixture:
        return even_mixture(board)


EQUILIBRIA = Equilibrium, EvenEquilibrium
