"""Which set of words each position of a batch stands for."""

from functools import lru_cache

import numpy as np

from ....envs.arrays import Array, Bools, Codes, Ints
from ....envs.compiled import kernel
from ....envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from ....envs.hangman.word_index import WordIndex, find_fitting, word_index
from ....envs.hangman.words import WordList
from ....envs.intrinsics import lowest_bit


@lru_cache(maxsize=64)
def word_keys(words: WordList) -> Ints:
    """Random bits, alike in all lists that have the same words of that length."""
    counts = enumerate(np.diff(words.starts).tolist())
    return np.concatenate([np.random.PCG64(n).random_raw(count) for n, count in counts]).view("i8")


def survey(words: WordList, observations: Array) -> tuple[Ints, Ints, Bools]:
    """Of the words that fit each observation: their number, their key, and the letters hidden.

    The last has a column more, for a wasted turn.
    """
    return _survey(observations, words.codes, word_index(words), word_keys(words))


@kernel
def _survey(
    observations: Array, codes: Codes, index: WordIndex, keys: Ints
) -> tuple[Ints, Ints, Bools]:
    counts, found = np.zeros(len(observations), np.int64), np.zeros(len(observations), np.int64)
    hidden = np.zeros((len(observations), observations.shape[1] - PLACES), np.bool_)
    fitting = np.empty((1, max(index.blocks)), np.uint64)
    for game in range(len(observations)):
        length = find_fitting(index, observations, game, fitting)
        for block in range(index.blocks[length]):
            bits = fitting[0, block]
            while bits:
                row = index.starts[length] + 64 * block + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                counts[game] += 1
                found[game] ^= keys[row]
                for place in range(length):
                    blank = observations[game, place] == BLANK
                    hidden[game, codes[row, place] - FIRST_LETTER] = blank
    return counts, found, hidden
