"""Sorts sets of characters into classes that split alike.

A split is the classes of its two parts in one number: the lower class times 2**32, plus the higher.
"""

import numpy as np

from ...envs.arrays import Array, Bits, Bools, Ints
from ...envs.compiled import kernel
from ...envs.intrinsics import count_bits, scramble

HALF = 32
LOW = (1 << HALF) - 1


@kernel
def _slot(keys: Bits, key: np.uint64) -> np.uint64:
    last = np.uint64(len(keys) - 1)
    slot: np.uint64 = scramble(key) & last
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + np.uint64(1)) & last
    return slot


@kernel
def _covered(split: np.int64, splits: Ints, start: int, stop: int, outdoes: Bools) -> bool:
    """Whether one of `splits[start:stop]` has parts at least as good as those of `split`."""
    low, high = split >> HALF, split & LOW
    for index in range(start, stop):
        first, second = splits[index] >> HALF, splits[index] & LOW
        if outdoes[first, low] & outdoes[second, high]:
            return True
        if outdoes[first, high] & outdoes[second, low]:
            return True
    return False


@kernel
def classify(
    sets: Bits,
    traits: Bits,
    keys: Bits,
    values: Array,
    by_hash: Array,
    outdoes: Bools,
    labels: Ints,
    sizes: Ints,
    starts: Ints,
    splits: Ints,
) -> int:
    """Label `sets`, given smallest first. Returns the number of classes, or 0 if they overflow.

    Class c has `splits[starts[c]:starts[c + 1]]`, and class 0 is the lone characters.
    `keys` and `values` map sets to classes, and `by_hash` finds a class by its splits.
    `outdoes[a, b]` says that a matches each split of b with parts as good; splits that another
    covers are left out. Where `outdoes` is empty, all are kept. Every array starts as zeros.
    """
    prune = len(outdoes) > 0
    count = sizes[0] = 1
    if prune:
        outdoes[0, 0] = True
    for index in range(len(sets)):
        whole = sets[index]
        start = stop = starts[count]
        if start + len(traits) > len(splits):
            return 0
        for trait in traits:
            part = whole & trait
            if part == 0 or part == whole:
                continue
            one = np.int64(values[_slot(keys, part)])
            two = np.int64(values[_slot(keys, whole ^ part)])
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
                sizes[label], starts[label + 1] = count_bits(whole), stop
                count += 1
                peer = label
                while prune and sizes[peer] == sizes[label]:
                    for better, worse in ((label, peer), (peer, label)):
                        place, first, last = starts[worse], starts[better], starts[better + 1]
                        while place < starts[worse + 1] and _covered(
                            splits[place], splits, first, last, outdoes
                        ):
                            place += 1
                        outdoes[better, worse] = place == starts[worse + 1]
                    peer -= 1
        home = _slot(keys, whole)
        keys[home], values[home], labels[index] = whole, label, label
    return count
