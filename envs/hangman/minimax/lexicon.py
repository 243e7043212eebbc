"""The words of one length, in the form that the search reads.

A set of letters is a 64-bit mask with bit `code % 64`. In a larger alphabet letters share bits,
so a clear bit still proves that a letter is absent, and the search relies on nothing more.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Codes, Ints
from ..words import WordList

MASK_BITS = 64
NO_GROUP = np.iinfo(np.int64).max


class Lexicon(NamedTuple):
    """A row a word. A *group* is words that differ in one letter only, as bob, mom and pop do."""

    codes: Codes
    letters: Codes
    """The codes up to the word's end, with 0 in place of a repeat."""
    masks: Ints
    keys: Ints
    """Random bits. A set of words is known by the exclusive or of its keys."""
    groups: Ints
    """`64 * group + the letter's bit`, in order and ended by NO_GROUP. Large groups come first."""
    larger_than: Ints
    """`[n]`: how many groups have more than n words."""


def lexicon_of(words: WordList, length: int) -> Lexicon:
    codes = words.codes[words.starts[length] : words.starts[length + 1]].copy()
    letters = codes[:, :length].copy()
    masks = np.zeros(len(codes), np.int64)
    for place in range(length):
        letters[(codes[:, :place] == codes[:, place, None]).any(axis=1), place] = 0
        masks |= 1 << (codes[:, place] % MASK_BITS).astype(np.int64)
    random_bits = np.random.default_rng(length).bit_generator.random_raw
    keys = random_bits(len(codes)).view(np.int64)
    groups, sizes = _groups(codes, letters, random_bits((length, 256)))
    larger_than = len(sizes) - np.bincount(sizes, minlength=len(words.alphabet) + 1).cumsum()
    return Lexicon(codes, letters, masks, keys, groups, larger_than)


def _groups(codes: Codes, letters: Codes, cell_keys: Array) -> tuple[Ints, Ints]:
    """The `groups` table, and the size of each group."""
    count, length = letters.shape
    columns = np.ascontiguousarray(codes[:, :length].T)
    found, sizes = [], np.zeros(0, np.int64)
    for first in range(length):
        # Blank out the letter that first appears here: a group's words are then the same.
        rows = np.flatnonzero(letters[:, first])
        blanked = columns[:, rows] * (columns[:, rows] != letters[rows, first])
        hashes = np.bitwise_xor.reduce([cell_keys[at][blanked[at]] for at in range(length)])
        _, group, members = np.unique(hashes, return_inverse=True, return_counts=True)
        shared = members > 1
        numbers = len(sizes) + shared.cumsum() - 1
        found.append((rows[shared[group]], numbers[group[shared[group]]]))
        sizes = np.concatenate([sizes, members[shared]])
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    table = np.full((count, length + 1), NO_GROUP)
    for first, (rows, numbers) in enumerate(found):
        table[rows, first] = MASK_BITS * ranks[numbers] + letters[rows, first] % MASK_BITS
    table.sort(axis=1)
    return table, sizes
