"""The sets of characters that can be left standing, merged where they are worth the same."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...envs.arrays import Array, Bits, Bools, Ints
from ...envs.guess_who.board import Board
from ...envs.guess_who.setup import GuessWhoSetup
from .class_kernel import HALF, LOW, classify
from .limits import check_characters, once_a_process, too_hard
from .sets import as_sets, places_in, reachable_sets

MOST_CLASSES = 8_000
MOST_SPLITS = 200_000
MOST_COUNTED_CHARACTERS = 1_000


class Outcomes(NamedTuple):
    """`[set, question]`: the class that each answer leaves, and whether both can be given.

    Equal rows of a batch may share a set: row i has set `rows[i]`.
    """

    yes: Ints
    no: Ints
    useful: Bools
    rows: Ints


@dataclass(frozen=True, eq=False)
class Classes(ABC):
    """Classes in order of size: the first is a lone character, and the last the full board.

    Class c splits into the pairs of classes `parts[:, starts[c]:starts[c + 1]]`.
    A set that no game reaches is put in an arbitrary class.
    """

    sizes: Ints
    starts: Ints
    parts: Ints

    @abstractmethod
    def of(self, standing: Array) -> Ints:
        """The class of each row of flags."""

    @abstractmethod
    def outcomes(self, standing: Array) -> Outcomes: ...

    def best_splits(self, worth: Array) -> Array:
        """For classes 1 to `len(worth)`, or to the last, the most that two parts are worth."""
        starts = self.starts[1 : len(worth) + 2]
        one, two = self.parts[:, : starts[-1]]
        best: Array = np.maximum.reduceat(worth.take(one) + worth.take(two), starts[:-1])
        return best


@dataclass(frozen=True, eq=False)
class Counts(Classes):
    """Name questions split any set at any count, so only its size matters."""

    answers: Array

    def of(self, standing: Array) -> Ints:
        classes: Ints = np.maximum(standing.sum(axis=1, dtype=np.int64) - 1, 0)
        return classes

    def outcomes(self, standing: Array) -> Outcomes:
        yes = (standing.astype(np.float32) @ self.answers).astype(np.int64) - 1
        no = self.of(standing)[:, None] - yes - 1
        return Outcomes(yes.clip(0), no.clip(0), (yes >= 0) & (no >= 0), np.arange(len(yes)))


@dataclass(frozen=True, eq=False)
class TraitClasses(Classes):
    traits: Bits
    sets: Bits
    labels: Ints

    def of(self, standing: Array) -> Ints:
        return self._look_up(as_sets(standing))

    def outcomes(self, standing: Array) -> Outcomes:
        sets, rows = np.unique(as_sets(standing), return_inverse=True)
        yes, no = sets[:, None] & self.traits, sets[:, None] & ~self.traits
        return Outcomes(self._look_up(yes), self._look_up(no), (yes != 0) & (no != 0), rows)

    def _look_up(self, sets: Bits) -> Ints:
        return self.labels[places_in(self.sets, sets)]


def classes_of(setup: GuessWhoSetup) -> Classes:
    """With the splits left out that are no use against a perfect or an unwatchful opponent."""
    return _counts(setup) if setup.name_questions else trait_classes(setup.board, True)


@once_a_process
def _counts(setup: GuessWhoSetup) -> Counts:
    check_characters(setup.board, MOST_COUNTED_CHARACTERS)
    sizes = np.arange(1, len(setup.board) + 1)
    starts = np.concatenate([[0], np.cumsum(sizes // 2)])
    wholes = np.repeat(sizes - 1, sizes // 2)
    lower = np.arange(starts[-1]) - starts[wholes]
    parts = np.stack([lower, wholes - lower - 1])
    return Counts(sizes, starts, parts, setup.answers.T.astype(np.float32))


@once_a_process
def trait_classes(board: Board, prune: bool) -> TraitClasses:
    sets, traits = reachable_sets(board), as_sets(board.has.T)
    distinct = np.unique(traits)
    order = np.argsort(np.bitwise_count(sets), kind="stable")
    slots = 2 << len(sets).bit_length()
    found = np.zeros(len(sets), np.int64)
    sizes = np.zeros(MOST_CLASSES, np.int64)
    starts = np.zeros(MOST_CLASSES + 1, np.int64)
    splits = np.zeros(MOST_SPLITS + len(distinct), np.int64)
    count = classify(
        sets[order],
        distinct,
        np.zeros(slots, np.uint64),
        np.zeros(slots, np.int16),
        np.zeros(4 * MOST_CLASSES, np.int64),
        np.zeros((prune * min(MOST_CLASSES, len(sets)),) * 2, np.bool_),
        found,
        sizes,
        starts,
        splits,
    )
    if not count:
        raise too_hard(MOST_CLASSES, f"classes of sets that split alike, in {MOST_SPLITS:,} ways")
    labels = np.empty_like(found)
    labels[order] = found
    splits = splits[: starts[count]]
    parts = np.stack([splits >> HALF, splits & LOW])
    return TraitClasses(sizes[:count], starts[: count + 1], parts, traits, sets, labels)
