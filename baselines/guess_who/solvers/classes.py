"""The sets of characters that can be left standing, merged where they are worth the same."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bits, Bools, Ints
from ....envs.compiled import kernel
from ....envs.guess_who.board import Board
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.intrinsics import count_bits, scramble
from .limits import BoardTooHardError, check_characters, once_a_process, too_hard
from .sets import as_sets, places_in, reachable_sets

MOST_CLASSES = 16_000
MOST_SPLITS = 200_000
MOST_COUNTED_CHARACTERS = 1_000
# A split is the classes of its two parts in one number: the lower above the higher.
HALF = 32
LOW = (1 << HALF) - 1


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
        """For each class but the first, the most that its two parts are worth."""
        one, two = self.parts
        best: Array = np.maximum.reduceat(worth.take(one) + worth.take(two), self.starts[1:-1])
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
    return _counts(setup) if setup.name_questions else trait_classes(setup.trait_board, True)


def most_to_wait_with(setup: GuessWhoSetup) -> int:
    """The most that can be standing when a turn is wasted, which takes a useless question."""
    useless = (setup.answers == setup.answers[:, :1]).all(axis=1)
    return len(setup.board) if useless.any() else len(setup.board) - 1


class Holdings(NamedTuple):
    """What I may hold against an opponent that watches me, where a poor split can mislead it."""

    classes: Classes
    merged: Ints
    """The class in `classes_of` that each belongs to."""
    exact: bool
    """False where there are too many to keep every split."""

    @property
    def class_count(self) -> int:
        return len(self.merged)


@once_a_process
def holdings_of(setup: GuessWhoSetup) -> Holdings:
    usual = classes_of(setup)
    if isinstance(usual, TraitClasses):
        with suppress(BoardTooHardError):
            every = trait_classes(setup.trait_board, False)
            merged = np.zeros(len(every.sizes), np.int64)
            merged[every.labels] = usual.labels
            return Holdings(every, merged, exact=True)
    return Holdings(usual, np.arange(len(usual.sizes)), exact=setup.name_questions)


@once_a_process
def _counts(setup: GuessWhoSetup) -> Counts:
    check_characters(setup.board, MOST_COUNTED_CHARACTERS)
    sizes = np.arange(1, len(setup.board) + 1)
    starts = np.concatenate([[0], np.cumsum(sizes // 2)])
    parents = np.repeat(sizes - 1, sizes // 2)
    lower = np.arange(starts[-1]) - starts[parents]
    parts = np.stack([lower, parents - lower - 1])
    return Counts(sizes, starts, parts, setup.answers.T.astype(np.float32))


@once_a_process
def trait_classes(board: Board, prune: bool) -> TraitClasses:
    sets, traits = reachable_sets(board), as_sets(board.has.T)
    distinct = np.unique(traits)
    order = np.argsort(np.bitwise_count(sets), kind="stable")
    slots = 2 << len(sets).bit_length()
    found = np.zeros(len(sets), np.int64)
    sizes = np.zeros(MOST_CLASSES, np.int64)
    compared = prune * min(MOST_CLASSES, len(sets))
    starts = np.zeros(MOST_CLASSES + 1, np.int64)
    splits = np.zeros(MOST_SPLITS + len(distinct), np.int64)
    count = _classify(
        sets[order],
        distinct,
        np.zeros(slots, np.uint64),
        np.zeros(slots, np.int16),
        np.zeros(4 * MOST_CLASSES, np.int64),
        np.zeros((compared, compared // 8 + 1), np.uint8),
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


@kernel
def _slot(keys: Bits, key: np.uint64) -> np.uint64:
    last = np.uint64(len(keys) - 1)
    slot: np.uint64 = scramble(key) & last
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + np.uint64(1)) & last
    return slot


@kernel
def _covered(split: np.int64, splits: Ints, start: int, stop: int, outdoes: Array) -> bool:
    """Whether one of `splits[start:stop]` has parts at least as good as those of `split`."""
    low, high = split >> HALF, split & LOW
    for index in range(start, stop):
        first, second = splits[index] >> HALF, splits[index] & LOW
        for one, two in (low, high), (high, low):
            if outdoes[first, one >> 3] >> (one & 7) & outdoes[second, two >> 3] >> (two & 7) & 1:
                return True
    return False


@kernel
def _classify(
    sets: Bits,
    traits: Bits,
    keys: Bits,
    values: Array,
    by_hash: Array,
    outdoes: Array,
    labels: Ints,
    sizes: Ints,
    starts: Ints,
    splits: Ints,
) -> int:
    """Label `sets`, given smallest first. Returns the number of classes, or 0 if they overflow.

    Class c has `splits[starts[c]:starts[c + 1]]`, and class 0 is the lone characters.
    `keys` and `values` map sets to classes, and `by_hash` finds a class by its splits.
    Bit b of `outdoes[a]` says that a matches each split of b with parts as good; splits that
    another covers are left out. Where `outdoes` is empty, all are kept. All arrays start as zeros.
    """
    prune = len(outdoes) > 0
    count = sizes[0] = 1
    if prune:
        outdoes[0, 0] = 1
    for index in range(len(sets)):
        standing = sets[index]
        start = stop = starts[count]
        if start + len(traits) > len(splits):
            return 0
        for trait in traits:
            part = standing & trait
            if part == 0 or part == standing:
                continue
            one = np.int64(values[_slot(keys, part)])
            two = np.int64(values[_slot(keys, standing ^ part)])
            split = min(one, two) << HALF | max(one, two)
            if prune and _covered(split, splits, start, stop, outdoes):
                continue
            # Drop what the new split covers, then insert it in order.
            splits[stop] = split
            kept = start
            for place in range(start, stop):
                old = splits[place]
                if old != split and not (prune and _covered(old, splits, stop, stop + 1, outdoes)):
                    splits[kept] = old
                    kept += 1
            stop = kept + 1
            while kept > start and splits[kept - 1] > split:
                splits[kept] = splits[kept - 1]
                kept -= 1
            splits[kept] = split
        label = 0
        if stop > start:
            mixed = np.uint64(0)
            for place in range(start, stop):
                mixed = scramble(mixed + np.uint64(splits[place] + 1))
            slot = np.int64(mixed >> np.uint64(1)) % len(by_hash)
            while by_hash[slot] and not label:
                label = by_hash[slot]
                if starts[label + 1] - starts[label] != stop - start:
                    label = 0
                for offset in range(stop - start):
                    if label and splits[starts[label] + offset] != splits[start + offset]:
                        label = 0
                slot = (slot + 1) % len(by_hash)
            if not label:
                if count == len(sizes):
                    return 0
                label = by_hash[slot] = count
                sizes[label], starts[label + 1] = count_bits(standing), stop
                count += 1
                peer = label
                while prune and sizes[peer] == sizes[label]:
                    for better, worse in ((label, peer), (peer, label)):
                        place, first, last = starts[worse], starts[better], starts[better + 1]
                        while place < starts[worse + 1] and _covered(
                            splits[place], splits, first, last, outdoes
                        ):
                            place += 1
                        outdoes[better, worse >> 3] |= (place == starts[worse + 1]) << (worse & 7)
                    peer -= 1
        entry = _slot(keys, standing)
        keys[entry], values[entry], labels[index] = standing, label, label
    return count
