"""The players that need no search, and so work on a board of any size."""

from typing import ClassVar

import numpy as np

from ...envs.arrays import Array, Bools, Ints
from ...envs.compiled import kernel
from ...envs.errors import GuessGymError
from ...envs.guess_who.engine import QuickOpponent
from ...envs.guess_who.setup import BLOCK, GuessWhoLayout, GuessWhoSetup
from ...envs.intrinsics import count_bits, places_of
from ..agent import RandomAgent
from .strategy import PureStrategy


class Naive(RandomAgent[GuessWhoLayout]):
    """Asks about traits at random, never the same question twice."""

    def options(self, observations: Array) -> Bools:
        setup = self.setup
        allowed = setup.allowed(observations)
        options = allowed.copy()
        options[:, slice(*setup.name_actions)] = False
        options[:, setup.question_count :] = False
        if setup.official:
            standing = setup.standing(observations)
            sure = standing.sum(axis=1) == 1
            options[sure] = False
            options[sure, setup.question_count :] = standing[sure]
        stuck = ~options.any(axis=1)
        options[stuck] = allowed[stuck]
        return options


class Greedy(PureStrategy, QuickOpponent):
    """Asks the trait question that splits the characters still standing most evenly."""

    def prefer(self, observations: Array) -> Ints:
        return _halve(self.setup, observations, by_name=False)

    def choose_by_sets(self, games: Ints, positions: Array, answers: Array) -> Ints:
        setup, actions = self.setup, np.empty(len(games), np.int64)
        _most_even(
            games, positions, answers, setup.character_count, setup.name_actions, False, actions
        )
        return self.settle(positions.take(games, axis=0), actions) if setup.official else actions


class GreedyStatic(PureStrategy):
    """Ranks the trait questions once, on the full board, and asks them in order, useful or not."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(setup)
        unevenness = abs(2 * setup.trait_board.has.sum(axis=0) - len(setup.board))
        self._order = setup.trait_actions[np.argsort(unevenness, kind="stable")]

    def prefer(self, observations: Array) -> Ints:
        places: Ints = self.setup.asked(observations)[:, self._order].argmin(axis=1)
        return self._order[places]


class BinarySearch(PureStrategy):
    """Halves the characters standing by asking where the name falls in the alphabet."""

    needs: ClassVar = {"name_questions": True}

    def __init__(self, setup: GuessWhoSetup) -> None:
        if not setup.name_questions:
            raise GuessGymError("binary-search asks name questions: set name_questions=true")
        super().__init__(setup)

    def prefer(self, observations: Array) -> Ints:
        return _halve(self.setup, observations, by_name=True)


def _halve(setup: GuessWhoLayout, observations: Array, by_name: bool) -> Ints:
    """The most even split leaves the fewest in expectation."""
    games, answers = np.arange(len(observations)), setup.answer_sets(observations)
    # Only on a board this small can a block reach past the end of a row.
    if observations.shape[1] < BLOCK:
        observations = np.pad(observations, ((0, 0), (0, BLOCK)))
    rows, actions = np.ascontiguousarray(observations), np.empty(len(games), np.int64)
    _most_even(games, rows, answers, setup.character_count, setup.name_actions, by_name, actions)
    return actions


@kernel
def _most_even(
    games: Ints,
    rows: Array,
    answers: Array,
    size: int,
    names: tuple[int, int],
    by_name: bool,
    found: Ints,
) -> None:
    """For these rows, the first question that splits those standing most evenly.

    `answers` are as `packed` gives them, for one board or for one a row.
    """
    boards, blocks, questions = answers.shape
    cells, width = rows.reshape(-1, 1), rows.shape[1]
    yeses = np.zeros(questions, np.int32)
    # A rank is the margin above the question, so the least is the answer. The wrong kind rank last.
    ranks = np.arange(questions, dtype=np.int32) + np.int32(by_name << 30)
    ranks[names[0] : names[1]] ^= 1 << 30
    for index in range(len(games)):
        game, count = max(games[index], 0), 0
        board = game if boards > 1 else 0
        for block in range(blocks):
            on_board = (1 << min(BLOCK, size - BLOCK * block)) - 1
            standing = places_of(cells, game * width + BLOCK * block, 1) & on_board
            count += count_bits(np.uint64(standing))
            for question in range(questions):
                yeses[question] += count_bits(np.uint64(standing & answers[board, block, question]))
        least = np.int32(2**31 - 1)
        for question in range(questions):
            margin = abs(np.int32(2 * yeses[question] - count))
            least, yeses[question] = min(least, np.int32(margin << 16 | ranks[question])), 0
        found[index] = least & 0xFFFF
