"""The cheater's step, as kernels over a batch.

An answer is the bit mask of the places shown; 0 is a miss. The cheater only swaps the word that it
holds, and the fair rules then answer for that word.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Bits, Codes, Ints
from ..compiled import inlined, kernel
from ..core.positions import Positions
from ..intrinsics import (
    BLOCKS_AT_ONCE,
    copy_row,
    count_bits,
    lowest_bit,
    move_bits,
    places_of,
    prefetch,
    scramble,
)
from .observation import FIRST_LETTER, PLACES
from .word_index import (
    AT_PLACE,
    HOLDERS,
    REPEATS,
    WordIndex,
    admit_all,
    family_rank,
    find_fitting,
    first_set,
    keep_family,
    word_index,
)
from .words import WordList

# In place of an answer: the kernel is to choose it.
HONEST, LARGEST, DODGE = -1, -2, -3
NO_WORD = -1
_FEW = 4  # So few words are quicker to read than their places' sets.
# The rows of work: the fitting words that hold the letter; two sets of those without their empty
# blocks; and where the other blocks were.
_HOLDING, _LEFT, _SPARE, _WHERE = range(4)
_ONE = np.uint64(1)


class State(NamedTuple):
    """A row a game."""

    lengths: Ints
    fitting: Bits
    """The set of the words that fit all that was said."""
    counts: Ints
    """The size of that set."""
    held: Ints
    """The row of the word that the cheater holds."""
    given_up: Ints
    """The row of the word that it gave up at the last guess, or `NO_WORD`."""
    words: Codes
    """The word held, for the fair rules."""


class _Pool(NamedTuple):
    """The words in play."""

    by_letter: WordIndex
    codes: Codes
    largest: Ints
    """`[length, code]`: the most words that have the letter in one place, which no hit exceeds."""


def begin(state: State, words: WordList, games: Ints, rows: Ints) -> None:
    """Let `games[i]` hold the word in `rows[i]`, and every word of its length fit."""
    state.held[games], state.given_up[games] = rows, NO_WORD
    state.lengths[games] = words.lengths[rows]
    _admit(games, state.lengths, words.starts, state.fitting, state.counts)


def keep_fitting(state: State, words: WordList, games: Ints, positions: Positions) -> None:
    """In games that have just begun, keep only the words that fit their positions."""
    sets = _fitting_sets(word_index(words), positions.distinct, state.fitting.shape[1])
    state.fitting[games] = sets[positions.which]
    state.counts[games] = np.bitwise_count(sets).sum(axis=1)[positions.which]


def step(
    state: State, words: WordList, games: Ints, letters: Ints, answers: Ints, streams: Bits
) -> None:
    """Keep the words that fit each answer, and swap to one of them if the word held does not."""
    # numba takes plain tuples from Python three times as fast as named ones.
    _step(tuple(state), _pool_fields(words), games, letters, answers, streams)


@lru_cache(maxsize=8)
def _pool_fields(words: WordList) -> tuple[Any, ...]:
    largest = np.zeros((PLACES + 1, FIRST_LETTER + len(words.alphabet)), np.int64)
    for length, most in enumerate(largest):
        for column in words.codes[words.starts[length] : words.starts[length + 1], :length].T:
            np.maximum(most, np.bincount(column, minlength=len(most)), out=most)
    return tuple(word_index(words)), words.codes, largest


@kernel
def _admit(games: Ints, lengths: Ints, starts: Ints, fitting: Bits, counts: Ints) -> None:
    for game in games:
        counts[game] = admit_all(starts, lengths[game], fitting, game)


@kernel
def _fitting_sets(index: WordIndex, positions: Array, blocks: int) -> Bits:
    sets = np.empty((len(positions), blocks), np.uint64)
    for position in range(len(positions)):
        find_fitting(index, positions, position, sets[position : position + 1])
    return sets


@kernel
def _step(
    fields: Any, listed: Any, games: Ints, letters: Ints, answers: Ints, streams: Bits
) -> None:
    state, pool = State(*fields), _Pool(WordIndex(*listed[0]), listed[1], listed[2])
    work = np.empty((_WHERE + 1, state.fitting.shape[1]), np.uint64)
    tally = np.empty((4 * 64 * work.shape[1], 2), np.int64)
    for at, game in enumerate(games):
        # A large batch outgrows the processor's caches.
        after, letter = games[min(at + 2, len(games) - 1)], letters[game]
        _prefetch(state, pool.by_letter, after, letters[after])
        if not _answer(state, pool, game, letter, answers[game], work, tally):
            # The stream is read but not advanced, so later deals do not depend on how a game went.
            _swap(state, pool.by_letter, game, scramble(streams[game] + np.uint64(letter + 1)))
    # A loop of its own, so that the waits for memory overlap.
    for game in games:
        copy_row(state.words, game, pool.codes, state.held[game])


@inlined
def _answer(
    state: State, pool: _Pool, game: int, letter: int, answer: int, work: Bits, tally: Ints
) -> bool:
    """Keep the words that fit the answer; gives whether the word held is one of them."""
    length, honest = state.lengths[game], places_of(state.words, game, FIRST_LETTER + letter)
    answer = honest if answer == HONEST else answer
    # Most answers are misses, which this one pass settles.
    holders = _take_holders(state, pool.by_letter, game, letter, work)
    if answer < 0:
        rival = 1 if answer == DODGE else pool.largest[length, FIRST_LETTER + letter]
        answer = 0
        if state.counts[game] < min(holders, rival):
            answer = _largest(pool, length, letter, holders, state.counts[game], work, tally)
    if answer:
        _keep_hit(state, pool.by_letter, game, letter, answer, work)
    return bool(answer == honest)


@inlined
def _prefetch(state: State, index: WordIndex, game: int, letter: int) -> None:
    length = state.lengths[game]
    base = first_set(index, length, letter)
    for block in range(0, index.blocks[length] + 1, BLOCKS_AT_ONCE):
        prefetch(state.fitting, game * state.fitting.shape[1] + block)
        prefetch(index.sets, base + block)


@inlined
def _take_holders(state: State, index: WordIndex, game: int, letter: int, work: Bits) -> int:
    """Answer with a miss. The words that this rules out go to `_HOLDING`; gives their number."""
    length, at = state.lengths[game], game * state.fitting.shape[1]
    base, width = first_set(index, length, letter), index.blocks[length]
    holders: int = move_bits(state.fitting, at, work, _HOLDING, index.sets, base, width)
    state.counts[game] -= holders
    return holders


@inlined
def _keep_hit(
    state: State, index: WordIndex, game: int, letter: int, places: int, work: Bits
) -> None:
    """Answer with these places instead."""
    length, at = state.lengths[game], game * state.fitting.shape[1]
    base, width = first_set(index, length, letter), index.blocks[length]
    keep_family(index, length, letter, places, work, _HOLDING)
    state.counts[game] = move_bits(work, _HOLDING, state.fitting, at, index.sets, base, width)


@inlined
def _swap(state: State, index: WordIndex, game: int, chance: np.uint64) -> None:
    """Hold the fitting word that 64 random bits pick."""
    skip, block = np.int64(chance >> np.uint64(32)) * state.counts[game] >> 32, 0
    while True:
        passed = 0
        for ahead in range(4):
            passed += count_bits(state.fitting[game, np.uint64(block + ahead)])
        if passed > skip:
            break
        skip, block = skip - passed, block + 4
    for _ in range(3):  # Arithmetic, since a processor cannot predict where this stops.
        passed = count_bits(state.fitting[game, block])
        skip, block = skip - passed * (passed <= skip), block + (passed <= skip)
    bits = state.fitting[game, block]
    for _ in range(skip):
        bits &= bits - _ONE
    state.given_up[game] = state.held[game]
    state.held[game] = index.starts[state.lengths[game]] + 64 * block + lowest_bit(bits)


@inlined
def _largest(
    pool: _Pool, length: int, letter: int, holders: int, most: int, work: Bits, tally: Ints
) -> int:
    """The best hit by `family_rank`, or 0 if none has more words than the `most` of a miss."""
    width, base = pool.by_letter.blocks[length], first_set(pool.by_letter, length, letter)
    answer = used = 0
    for block in range(width):
        work[_WHERE, np.uint64(used)] = block
        used += work[_HOLDING, block] != 0

    def sift(row: int, to: int, number: int, members: bool) -> int:
        """Copy the members of one of the letter's sets, or all but them, and count those."""
        count, flip = 0, np.uint64(members - 1)
        for at in range(used):
            block = work[_WHERE, at]
            kept = pool.by_letter.sets[np.uint64(base + number * width) + block] ^ flip
            work[to, at] = bits = work[row, block if row == _HOLDING else np.uint64(at)] & kept
            count += count_bits(bits)
        return count

    if holders > _FEW:
        # Single places, in the order of their rank, so that only a larger family takes over.
        singles = sift(_HOLDING, _LEFT, REPEATS, False)
        holders -= singles
        for place in range(length):
            if singles > most:
                size = sift(_LEFT, _SPARE, AT_PLACE + place, True)
                singles -= size
                if size > most:
                    answer, most = 1 << place, size
        if holders > most:
            sift(_HOLDING, _LEFT, REPEATS, True)
        # A larger family has none of the places that too few words share.
        for place in range(length):
            if holders > most >= sift(_LEFT, _SPARE, AT_PLACE + place, True):
                holders = sift(_LEFT, _LEFT, AT_PLACE + place, False)
    else:
        sift(_HOLDING, _LEFT, HOLDERS, True)
    if holders > most:
        places, size = _commonest(pool, length, letter, holders, work, used, tally)
        answer = places if size > most else answer
    return answer


@inlined
def _commonest(
    pool: _Pool, length: int, letter: int, count: int, work: Bits, used: int, tally: Ints
) -> tuple[int, int]:
    """The best family of the `count` words `_LEFT`, and its size, word by word."""
    slots = 2
    while slots < 2 * count:
        slots *= 2
    for slot in range(slots):
        tally[slot, 0] = tally[slot, 1] = 0
    best = most = 0
    for at in range(used):
        bits, start = (
            work[_LEFT, at],
            pool.by_letter.starts[length] + 64 * np.int64(work[_WHERE, at]),
        )
        while bits:
            places = places_of(pool.codes, start + lowest_bit(bits), FIRST_LETTER + letter)
            bits &= bits - _ONE
            slot = (places * 0x9E3779B1 >> 20) & (slots - 1)
            while tally[slot, 0] != places and tally[slot, 0]:
                slot = (slot + 1) & (slots - 1)
            tally[slot, 0] = places
            tally[slot, 1] += 1
            if family_rank(tally[slot, 1], places) < family_rank(most, best):
                best, most = places, tally[slot, 1]
    return best, most
