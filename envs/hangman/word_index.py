"""A word list as bit sets, so that one instruction tests 64 words or more."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Ints, bit_sets, frozen
from ..intrinsics import BLOCKS_AT_ONCE
from .observation import FIRST_LETTER, PLACES
from .words import WordList

REPEATS, AT_PLACE = 1, 2


class WordIndex(NamedTuple):
    """Bit i of a set stands for the word in row `starts[length] + i`.

    A set of one length takes `blocks[length]` numbers. From `offsets[length]` on, `sets` holds
    `AT_PLACE + length` sets for each letter: the words that have it, those that repeat it, and
    those with it in each place.
    """

    sets: Bits
    offsets: Ints
    blocks: Ints
    starts: Ints


@lru_cache(maxsize=8)
def word_index(words: WordList) -> WordIndex:
    letters = len(words.alphabet)
    blocks = -(-np.diff(words.starts) // (64 * BLOCKS_AT_ONCE)) * BLOCKS_AT_ONCE
    offsets = np.append(0, np.cumsum(letters * (AT_PLACE + np.arange(PLACES + 1)) * blocks))
    sets = np.zeros(offsets[-1], np.uint64)
    for length in np.flatnonzero(blocks):
        places = words.codes[words.starts[length] : words.starts[length + 1], :length].T
        places = np.pad(places, [(0, 0), (0, 64 * blocks[length] - places.shape[1])])
        table = sets[offsets[length] : offsets[length + 1]].reshape(letters, AT_PLACE + length, -1)
        for letter in range(letters):
            table[letter, AT_PLACE:] = bit_sets(places == FIRST_LETTER + letter)
        for there in table[:, AT_PLACE:].swapaxes(0, 1):
            table[:, REPEATS] |= table[:, 0] & there
            table[:, 0] |= there
    return WordIndex(frozen(sets), frozen(offsets), frozen(blocks), words.starts)


def families_of(words: WordList, fitting: Ints, letter: int) -> dict[int, Ints]:
    """These rows by the bit mask of the letter's places: largest, then fewest places, first."""
    holds = words.codes.take(fitting, axis=0) == FIRST_LETTER + letter
    keys = np.packbits(holds, bitorder="little").view("<u4").astype(np.int64) << 31 | fitting
    keys.sort()
    shown, rows = keys >> 31, keys & 2**31 - 1
    edges = [0, *((shown[1:] != shown[:-1]).nonzero()[0] + 1).tolist(), len(rows)]
    spans = zip(shown[edges[:-1]].tolist(), pairwise(edges), strict=True)
    ranked = sorted(
        (start - end, mask.bit_count(), mask, start, end) for mask, (start, end) in spans
    )
    return {mask: rows[start:end] for _, _, mask, start, end in ranked}
