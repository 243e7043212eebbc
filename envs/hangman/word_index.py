"""Which words fit a position, and how a guess splits them into families.

A list is held as bit sets, so that one instruction tests 64 words or more.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bits, Codes, Ints, bit_sets, frozen, members_of
from ..compiled import inlined, kernel
from ..intrinsics import BLOCKS_AT_ONCE, count_bits, lowest_bit, places_of
from .observation import FIRST_LETTER, PAST_END, PLACES
from .words import WordList

HOLDERS, REPEATS, AT_PLACE = 0, 1, 2
_FULL = np.uint64(2**64 - 1)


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


@lru_cache(maxsize=PLACES)  # Solvers keep a list for each length.
def word_index(words: WordList) -> WordIndex:
    return index_of(words.codes, words.starts, len(words.alphabet))


def index_of(codes: Codes, starts: Ints, letters: int) -> WordIndex:
    """`codes` and `starts` are laid out as a word list's."""
    blocks = -(-np.diff(starts) // (64 * BLOCKS_AT_ONCE)) * BLOCKS_AT_ONCE
    offsets = np.append(0, np.cumsum(letters * (AT_PLACE + np.arange(PLACES + 1)) * blocks))
    sets = np.zeros(offsets[-1], np.uint64)
    for length in np.flatnonzero(blocks):
        places = codes[starts[length] : starts[length + 1], :length].T.copy()
        places = np.pad(places, [(0, 0), (0, 64 * blocks[length] - places.shape[1])])
        table = sets[offsets[length] : offsets[length + 1]].reshape(letters, AT_PLACE + length, -1)
        for letter in range(letters):
            table[letter, AT_PLACE:] = bit_sets(places == FIRST_LETTER + letter)
        for there in table[:, AT_PLACE:].swapaxes(0, 1):
            table[:, REPEATS] |= table[:, HOLDERS] & there
            table[:, HOLDERS] |= there
    return WordIndex(frozen(sets), frozen(offsets), frozen(blocks), frozen(starts))


def fitting_rows(index: WordIndex, observation: Array) -> Ints:
    """The rows of the words that fit all that an observation shows."""
    fitting = np.zeros((1, index.blocks.max()), np.uint64)
    length = find_fitting(index, observation[None], 0, fitting)
    rows: Ints = index.starts[length] + members_of(fitting[0])
    return rows


@kernel
def find_fitting(index: WordIndex, observations: Array, game: int, fitting: Bits) -> int:
    """Write the set of words that fit one game to `fitting[0]`; gives their length."""
    length = PLACES - count_bits(np.uint64(places_of(observations, game, PAST_END)))
    admit_all(index.starts, length, fitting, 0)
    for letter in range(observations.shape[1] - PLACES - 1):
        if observations[game, PLACES + letter]:
            shown = places_of(observations, game, FIRST_LETTER + letter)
            keep_family(index, length, letter, shown, fitting, 0)
    return int(length)


@inlined
def admit_all(starts: Ints, length: int, fitting: Bits, row: int) -> int:
    """Make `fitting[row]` the set of all words of this length; gives their number."""
    size = starts[length + 1] - starts[length]
    for block in range(fitting.shape[1]):
        fitting[row, block] = _FULL if block < size // 64 else np.uint64(0)
    if size % 64:
        fitting[row, size // 64] = _FULL >> np.uint64(64 - size % 64)
    return int(size)


@inlined
def keep_family(
    index: WordIndex, length: int, letter: int, places: int, fitting: Bits, row: int
) -> None:
    """Keep the words of `fitting[row]` that have the letter in exactly these places."""
    width, base = index.blocks[length], first_set(index, length, letter)

    def keep(number: int, members: bool) -> None:
        flip = np.uint64(members - 1)
        for block in range(width):
            fitting[row, block] &= index.sets[np.uint64(base + number * width + block)] ^ flip

    if not places:
        keep(HOLDERS, False)
    elif not places & (places - 1):
        keep(REPEATS, False)
        keep(AT_PLACE + lowest_bit(np.uint64(places)), True)
    else:
        for place in range(length):
            keep(AT_PLACE + place, places >> place & 1 == 1)


@inlined
def first_set(index: WordIndex, length: int, letter: int) -> int:
    """Where a letter's sets begin."""
    return int(index.offsets[length] + letter * (AT_PLACE + length) * index.blocks[length])


@kernel
def family_rank(size: int, places: int) -> int:
    """A host prefers the lowest: the most words, then the fewest places, then the smallest mask."""
    return int(-size << PLACES + 6 | count_bits(np.uint64(places)) << PLACES | places)


def families_of(words: WordList, fitting: Ints, letter: int) -> dict[int, Ints]:
    """These rows by the bit mask of the letter's places, in the order of `family_rank`."""
    holds = words.codes.take(fitting, axis=0) == FIRST_LETTER + letter
    keys = np.packbits(holds, bitorder="little").view("<u4").astype(np.int64) << 31 | fitting
    keys.sort()
    shown, rows = keys >> 31, keys & 2**31 - 1
    edges = [0, *((shown[1:] != shown[:-1]).nonzero()[0] + 1).tolist(), len(rows)]
    spans = zip(shown[edges[:-1]].tolist(), pairwise(edges), strict=True)
    ranked = sorted((family_rank(b - a, places), places, a, b) for places, (a, b) in spans)
    return {places: rows[a:b] for _, places, a, b in ranked}
