"""The player that knows its opponent."""

from typing import Any

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor, Player
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from ..agent import Agent, Uniform
from .optimal import Optimal
from .simple import BinarySearch, Naive
from .solvers.deadlines import plan
from .solvers.limits import check_characters, solving_for
from .solvers.matches import no_draws
from .solvers.naive_odds import forecast_naive
from .solvers.replies import PREDICTABLE, replies_to
from .solvers.rollouts import Book, RolloutPlayer, write_book
from .strategy import SearchStrategy, baseline_kind

NOT_AN_OPPONENT = "best-response answers a given opponent, so it cannot be one"


class BestResponse(SearchStrategy):
    """Knows how its opponent plays, and searches for the most wins against it.

    It uses its own character too. With no opponent, it asks the fewest questions.
    """

    name = "best-response"

    def __init__(self, setup: GuessWhoLayout, opponent: Player | None = None) -> None:
        if isinstance(opponent, BestResponse):
            raise GuessGymError(NOT_AN_OPPONENT)
        self.opponent = opponent
        self._book: Book = {}
        super().__init__(setup)
        known = opponent is None or baseline_kind(setup, opponent, [Naive, *PREDICTABLE])
        # A book for each dealt board would take seconds.
        if isinstance(setup, GuessWhoSetup) and not known:
            with solving_for(self.name):
                self._book = write_book(setup, Actor(opponent, setup, "opponent"))

    def prefer_on(self, board: GuessWhoSetup, observations: Array) -> Ints:
        if self.opponent is None:
            return (BinarySearch if board.name_questions else Optimal)(board).prefer(observations)
        check_characters(board.board)
        if kind := baseline_kind(self.setup, self.opponent, PREDICTABLE):
            return replies_to(board, kind).moves(observations)
        if baseline_kind(self.setup, self.opponent, [Naive]):
            return plan(board, board.standing(observations), forecast_naive(board, observations))[0]
        actions = np.array([self._book.get(bytes(row), -1) for row in observations], np.int64)
        if (unknown := actions < 0).any():
            opponent = Actor(player_on(board, self.opponent, self.setup), board, "opponent")
            actions[unknown] = RolloutPlayer(board, opponent).prefer(observations[unknown])
        return actions


def player_on(board: GuessWhoSetup, player: Any, setup: GuessWhoLayout) -> Any:
    """A player of `setup`, as one of the fixed game on `board`. A baseline stays a baseline."""
    if kind := baseline_kind(setup, player, [Uniform, Naive, *PREDICTABLE]):
        return kind(board)
    return player if board == setup else _ShownTheBoard(board, Actor(player, setup, "opponent"))


class _ShownTheBoard(Agent[GuessWhoSetup]):
    def __init__(self, setup: GuessWhoSetup, actor: Actor) -> None:
        super().__init__(setup)
        self._actor = actor

    def choose(self, observations: Array) -> Ints:
        traits = np.tile(self.setup.answers.ravel(), (len(observations), 1))
        return self._actor.act(np.hstack([observations, traits]), no_draws)
