"""The player that knows its opponent."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor, Player
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from .opponents import player_on, predictable_kind
from .optimal import Optimal
from .simple import BinarySearch, Naive
from .solvers.books import Book, write_book
from .solvers.deadlines import plan
from .solvers.limits import check_characters, solving_for
from .solvers.naive_odds import forecast_naive
from .solvers.replies import replies_to
from .solvers.rollouts import RolloutPlayer, plays_by_chance
from .strategy import PureStrategy, SearchStrategy, baseline_kind, by_board

NOT_AN_OPPONENT = "best-response answers a given opponent, so it cannot be one"
# Of the moves against a random opponent, which each take many rollouts.
_MOST_REMEMBERED = 200_000


class BestResponse(SearchStrategy):
    """Knows how its opponent plays, and searches for the most wins against it.

    It uses its own character too. With no opponent, it asks the fewest questions.
    """

    name = "best-response"
    revision = 2

    def __init__(self, setup: GuessWhoLayout, opponent: Player | None = None) -> None:
        if isinstance(opponent, BestResponse):
            raise GuessGymError(NOT_AN_OPPONENT)
        self.opponent = opponent
        self._by_chance: bool | None = None
        """Whether an opponent that is not a baseline was seen to play by chance."""
        self._book: Book = {}
        super().__init__(setup)
        # A book for each dealt board would take seconds.
        if isinstance(setup, GuessWhoSetup) and self._by_chance is False:
            with solving_for(self.name):
                self._book = write_book(setup, Actor(opponent, setup, "opponent"))

    def prefer_on(self, board: GuessWhoSetup, observations: Array) -> Ints:
        if self.opponent is None:
            return (BinarySearch if board.name_questions else Optimal)(board).prefer(observations)
        check_characters(board.board)
        if kind := predictable_kind(self.setup, self.opponent):
            return replies_to(board, kind).moves(observations)
        if baseline_kind(self.setup, self.opponent, [Naive]):
            return plan(board, board.standing(observations), forecast_naive(board, observations))[0]
        return self._against_a_stranger(board, observations)

    def _against_a_stranger(self, board: GuessWhoSetup, observations: Array) -> Ints:
        opponent = Actor(player_on(board, self.opponent, self.setup), board, "opponent")
        if self._by_chance is None:
            self._by_chance = plays_by_chance(board, opponent)
        actions = np.array([self._book.get(bytes(row), -1) for row in observations], np.int64)
        unknown = actions < 0
        seen = observations[unknown]
        actions[unknown] = RolloutPlayer(board, opponent, self._by_chance).prefer(seen)
        if self._by_chance and board == self.setup and len(self._book) < _MOST_REMEMBERED:
            self._book.update(zip(map(bytes, seen), actions[unknown].tolist(), strict=True))
        return actions


class BestOnEachBoard(PureStrategy):
    """Where games are dealt only a few boards, it has time for a book on each."""

    def __init__(
        self, setup: GuessWhoLayout, opponent: Player, boards: list[GuessWhoSetup]
    ) -> None:
        super().__init__(setup)
        self._replies = {
            board: BestResponse(board, player_on(board, opponent, setup)) for board in boards
        }

    def prefer(self, observations: Array) -> Ints:
        actions = np.empty(len(observations), np.int64)
        for board, rows, seen in by_board(self.setup, observations):
            actions[rows] = self._replies[board].prefer(seen)
        return actions
