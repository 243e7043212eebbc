"""What each move is worth with best play afterwards, alone and against a predictable opponent."""

from contextlib import suppress
from statistics import fmean
from typing import Any

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.core.adapters import RemembersError
from ....envs.errors import GuessGymError, no_optimum
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.progress import searching
from ...solver import Solver, Values, WorstCase
from ..best_response import BestOnEachBoard, BestResponse
from ..exact import proven_most_wins
from ..opponents import Stranger, as_naive, predictable_kind
from ..strategy import by_board
from .limits import BOARDS_AT_ONCE, BoardTooHardError
from .replies import Replies, replies_to
from .sets import as_sets
from .trees import shortest_trees

MOST_BOARDS_IN_A_WORST_CASE = 10


class GuessWhoSolver(Solver):
    """On a fixed board, or board by board."""

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        self._opponent = predictable_kind(self.setup, engine.opponent)
        if engine.opponent is not None and self._opponent is None:
            raise no_optimum(
                "against this opponent, whose next move does not follow from what both players see",
                "set opponent to greedy, optimal, equilibrium or None",
            )
        if engine.board_count > 1:
            self.games_at_once = BOARDS_AT_ONCE
        first = engine.batch(1)
        first.deal(np.arange(1), first.case_options(range(1)))
        self.values(first.observations())  # A game that cannot be solved is refused now.

    def values(self, observations: Array) -> Values:
        count, kind = len(observations), self._opponent
        found = Values(np.empty((count, self.setup.action_count + 1)), np.empty(count, np.bool_))
        try:
            with searching("solving for action values"):
                for board, rows, seen in by_board(self.setup, observations):
                    values = _racing(replies_to(board, kind), seen) if kind else _alone(board, seen)
                    found.moves[rows], found.exact[rows] = values
        except BoardTooHardError as refusal:
            cure = f"change {self.engine.size_arguments} for a smaller game"
            raise no_optimum(f"where {refusal.args[0]}", cure) from None
        return found

    def puzzles(self, observations: Array) -> Array:
        """Otherwise one mistake fills a review, once for each character that the player may be."""
        dealt_board = observations[:, self.setup.position_size :]
        return np.hstack([self.setup.standing(observations), dealt_board])

    def worst_case(self, player: Any) -> WorstCase | None:
        if not self._has_worst_case():
            return None
        most_wins = []
        for board in self.engine.first_boards(self.engine.board_count):
            if (most := proven_most_wins(board, player, self.setup)) is None:
                return None
            most_wins.append(most)
        return WorstCase(1 - fmean(most_wins), exact=True)

    def challengers(self, player: Any) -> list[dict[str, Any]]:
        """The best reply that can be found to it, and every built-in opponent of these games."""
        if not self._has_worst_case():
            return []
        setup, game, opponents = self.setup, self.engine.game, []
        if isinstance(player, BestResponse):  # Made for one opponent, it has a move for any.
            player = Stranger(player, setup)
        with suppress(BoardTooHardError, RemembersError):
            opponents.append(self._best_reply_to(as_naive(setup, player)))
        for name in game.agent_names():
            with suppress(GuessGymError):  # It cannot be an opponent in this game.
                opponents.append(game.opponent(name, setup))
        return [{"opponent": opponent} for opponent in opponents]

    def _best_reply_to(self, player: Any) -> Any:
        if isinstance(self.setup, GuessWhoSetup):
            return BestResponse(self.setup, player)
        boards = self.engine.first_boards(self.engine.board_count)
        return BestOnEachBoard(self.setup, player, boards)

    def _has_worst_case(self) -> bool:
        return self._opponent is not None and self.engine.board_count <= MOST_BOARDS_IN_A_WORST_CASE

    def game_value(self) -> tuple[float, float] | None:
        """Both seats have the same game, and a coin decides who starts."""
        return None if self._opponent is None else (0.5, 0.5)


def _alone(setup: GuessWhoSetup, observations: Array) -> Values:
    standing = setup.standing(observations)
    left = standing.sum(axis=1, keepdims=True)
    asking, waiting, exact = _costs(setup, standing)
    # Each question costs 1 now, and a wrong name the turn limit.
    naming = (standing / left.clip(1) - 1) * setup.turn_limit
    moves = _moves(setup, -1 - asking / left.clip(1), naming, -1 - waiting / left.clip(1))
    return Values(np.where(left > (not setup.official), moves, 0.0), exact)


def _costs(setup: GuessWhoSetup, standing: Array) -> tuple[Ints, Ints, Bools]:
    """The questions that those standing still take in all: after each question, and as they are."""
    if setup.name_questions:  # Any set can be halved, so only its size matters.
        left = standing.sum(axis=1, keepdims=True)
        yes = (standing.astype(np.float32) @ setup.answers.T).astype(np.int64)
        return _halving(yes) + _halving(left - yes), _halving(left), np.ones(len(left), np.bool_)
    trees, traits = shortest_trees(setup.trait_board), as_sets(setup.answers)
    sets, rows = np.unique(as_sets(standing)[:, None], axis=0, return_inverse=True)
    parts, places = np.unique(np.hstack([sets & traits, sets & ~traits, sets]), return_inverse=True)
    solved = np.array([trees.cost(part) for part in parts.tolist()], np.int64).reshape(-1, 2)
    costs, exact = solved.T[:, places[rows.ravel()]]
    return costs[:, : len(traits)] + costs[:, len(traits) : -1], costs[:, -1:], exact.all(axis=1)


def _halving(sizes: Ints) -> Ints:
    """Each character takes log2 of the size, rounded up, or one fewer where the tree has room."""
    depths = np.frexp(sizes.clip(1) - 1)[1]
    costs: Ints = sizes * depths - 2**depths + sizes.clip(1)
    return costs


def _racing(replies: Replies, observations: Array) -> Values:
    setup, wins = replies.setup, replies.wins(observations)
    standing = setup.standing(observations)
    left = standing.sum(axis=1, keepdims=True)
    moves = _moves(setup, wins.asking, standing, wins.waiting)
    # Only an unreadable reply can waste a turn before any question is useless, and that is no move.
    moves[:, -1] = moves[:, -1].clip(max=moves[:, :-1].max(axis=1))
    moves = 2 * moves / left.clip(1) - 1
    if not setup.official:  # An opponent that moves first may have won with its one question.
        moves[setup.opponent_standing(observations).sum(axis=1) == 1] = -1
        moves[left[:, 0] == 1] = 0
    return Values(moves, np.full(len(moves), replies.exact))


def _moves(setup: GuessWhoSetup, asking: Array, naming: Array, waiting: Array) -> Array:
    return np.hstack([asking, *[naming] * setup.official, waiting], dtype=np.float64)
