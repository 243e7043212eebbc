"""The players that need no search, and so work on a board of any size."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from ...envs.arrays import Array, Bools, Ints
from ...envs.compiled import kernel
from ...envs.errors import GuessGymError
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
        options[:, setup.name_actions] = False
        options[:, setup.question_count :] = False
        if setup.official:
            standing = setup.standing(observations)
            sure = standing.sum(axis=1) == 1
            options[sure] = False
            options[sure, setup.question_count :] = standing[sure]
        stuck = ~options.any(axis=1)
        options[stuck] = allowed[stuck]
        return options


class Greedy(PureStrategy):
    """Asks the trait question that splits the characters still standing most evenly."""

    def prefer(self, observations: Array) -> Ints:
        return _halve(self.setup, observations, by_name=False)


class GreedyStatic(PureStrategy):
    """Ranks the trait questions once, on the full board, and asks them in order, useful or not."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(setup)
        self._order = _ranked_traits(setup)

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


def _halve(setup: GuessWhoSetup, observations: Array, by_name: bool) -> Ints:
    """The most even split leaves the fewest in expectation."""
    characters = len(setup.board)
    # Only on a board this small can a block reach past the end of a row.
    if observations.shape[1] < BLOCK:
        observations = np.pad(observations, ((0, 0), (0, BLOCK)))
    actions = np.empty(len(observations), np.int64)
    _most_even(observations, *_answer_blocks(setup, by_name), characters, actions)
    return actions


@kernel
def _most_even(
    observations: Array, answers: Array, numbers: Ints, characters: int, actions: Ints
) -> None:
    """For each row, the first question that splits those standing most evenly.

    `answers[question, block]` holds 32 characters a block, and `numbers` each question's action.
    Rows are read a whole block at a time, so they must be at least that wide. The games are the
    inner loop, which becomes vector code.
    """
    games = len(observations)
    questions, blocks = answers.shape
    standing = np.empty((blocks, games), np.uint32)
    totals = np.empty(games, np.uint32)
    yeses = np.empty(games, np.uint32)
    # The larger part's size above the question, so that the least rank is the answer.
    ranks = np.empty(games, np.uint32)
    shift = 0
    while questions >> shift:
        shift += 1
    for game in range(games):
        totals[game], yeses[game], ranks[game] = 0, 0, 0xFFFFFFFF
    for block in range(blocks):
        cells = observations[:, BLOCK * block :]
        on_board = (1 << min(BLOCK, characters - BLOCK * block)) - 1
        for game in range(games):
            members = places_of(cells, game, 1) & on_board
            standing[block, game] = members
            totals[game] += count_bits(np.uint64(members))
    for question in range(questions):
        for block in range(blocks):
            answer = answers[question, block]
            for game in range(games):
                yeses[game] += count_bits(np.uint64(standing[block, game] & answer))
        for game in range(games):
            larger = max(yeses[game], np.uint32(totals[game] - yeses[game]))
            rank = np.uint32(larger * np.uint32(1 << shift) + np.uint32(question))
            ranks[game] = min(ranks[game], rank)
            yeses[game] = 0
    for game in range(games):
        actions[game] = numbers[ranks[game] & ((1 << shift) - 1)]


@lru_cache(maxsize=32)
def _answer_blocks(setup: GuessWhoSetup, by_name: bool) -> tuple[Array, Ints]:
    names = range(setup.question_count)[setup.name_actions]
    actions = np.array(names if by_name else setup.trait_actions)
    return setup.answer_sets[0, actions], actions


@lru_cache(maxsize=32)
def _ranked_traits(setup: GuessWhoSetup) -> Ints:
    unevenness = abs(2 * setup.trait_board.has.sum(axis=0) - len(setup.board))
    return setup.trait_actions[np.argsort(unevenness, kind="stable")]
