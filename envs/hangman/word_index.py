"""A word list as bit sets, so that one instruction tests 64 words or more."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Ints, bit_sets, frozen
from .observation import FIRST_LETTER, PLACES
from .words import WordList


class WordIndex(NamedTuple):
    """Bit i of a set stands for the word in row `starts[length] + i`.

    A set of one length takes `blocks[length]` numbers. From `offsets[length]` on, `sets` holds
    `length + 1` sets for each letter: the words that have it, then those with it in each place.
    """

    sets: Bits
    offsets: Ints
    blocks: Ints
    starts: Ints


@lru_cache(maxsize=8)
def word_index(words: WordList) -> WordIndex:
    letters = len(words.alphabet)
    blocks = -(-np.diff(words.starts) // 64)
    offsets = np.append(0, np.cumsum(letters * np.arange(1, PLACES + 2) * blocks))
    sets = np.zeros(offsets[-1], np.uint64)
    for length in np.flatnonzero(blocks):
        places = words.codes[words.starts[length] : words.starts[length + 1], :length].T.copy()
        table = sets[offsets[length] : offsets[length + 1]].reshape(letters, length + 1, -1)
        for letter in range(letters):
            table[letter, 1:] = bit_sets(places == FIRST_LETTER + letter)
        table[:, 0] = np.bitwise_or.reduce(table[:, 1:], axis=1)
    return WordIndex(frozen(sets), frozen(offsets), frozen(blocks), words.starts)
