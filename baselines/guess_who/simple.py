"""The players that need no search, and so work on a board of any size."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from ...envs.arrays import Array, Bools, Ints
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from ..agent import RandomAgent
from .kernels import BLOCK, most_even
from .player import Player


class Naive(RandomAgent[GuessWhoSetup]):
    """A random trait not yet asked."""

    def options(self, observations: Array) -> Bools:
        setup = self.setup
        allowed = setup.allowed(observations)
        options = allowed.copy()
        options[:, len(setup.board.traits) :] = False
        if setup.official:
            standing = setup.standing(observations)
            sure = standing.sum(axis=1) == 1
            options[sure] = False
            options[sure, setup.question_count :] = standing[sure]
        stuck = ~options.any(axis=1)
        options[stuck] = allowed[stuck]
        return options


class Greedy(Player):
    """The trait that leaves the fewest characters, in expectation, of those standing."""

    def prefer(self, observations: Array) -> Ints:
        return _halve(self.setup, observations, slice(len(self.setup.board.traits)))


class GreedyStatic(Player):
    """Traits ranked once on the full board and asked in that order, useful or not."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(setup)
        self._order = _ranked_traits(setup)

    def prefer(self, observations: Array) -> Ints:
        places: Ints = self.setup.asked(observations)[:, self._order].argmin(axis=1)
        return self._order[places]


class BinarySearch(Player):
    """Name questions that halve those standing."""

    needs: ClassVar = {"name_questions": True}

    def __init__(self, setup: GuessWhoSetup) -> None:
        if not setup.name_questions:
            raise GuessGymError("binary-search asks name questions: set name_questions=true")
        super().__init__(setup)

    def prefer(self, observations: Array) -> Ints:
        traits = len(self.setup.board.traits)
        return traits + _halve(self.setup, observations, slice(traits, None))


def _halve(setup: GuessWhoSetup, observations: Array, questions: slice) -> Ints:
    """The most even split leaves the fewest in expectation. Counted from the slice's start."""
    characters = len(setup.board)
    # Only on a board this small can a block reach past the end of a row.
    if observations.shape[1] < BLOCK:
        observations = np.pad(observations, ((0, 0), (0, BLOCK)))
    actions = np.empty(len(observations), np.int64)
    most_even(observations, _answer_blocks(setup)[questions], characters, actions)
    return actions


@lru_cache(maxsize=32)
def _answer_blocks(setup: GuessWhoSetup) -> Array:
    return setup.answer_bits.view(np.uint32)[:, : -(-len(setup.board) // BLOCK)].copy()


@lru_cache(maxsize=32)
def _ranked_traits(setup: GuessWhoSetup) -> Ints:
    return np.argsort(abs(2 * setup.board.has.sum(axis=0) - len(setup.board)), kind="stable")
