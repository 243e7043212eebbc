"""The cheater's rules, as kernels over a batch.

`fitting[game]` is the bit set of the words that fit all that was said, and `counts[game]` its size.
An answer is the bit mask of the places shown; 0 is a miss. The cheater only swaps the word that it
holds, and the fair rules then answer for that word.
"""

import numpy as np

from ..arrays import Bits, Codes, Ints
from ..compiled import kernel
from ..intrinsics import copy_row, count_bits, lowest_bit, places_of, scramble
from .observation import FIRST_LETTER, PLACES
from .word_index import AT_PLACE, REPEATS

_ONE = np.uint64(1)
_FULL = np.uint64(2**64 - 1)
_EMPTY_SLOT = 0


@kernel
def open_all(games: Ints, lengths: Ints, starts: Ints, fitting: Bits, counts: Ints) -> None:
    """Let every word of its length fit in each of these games."""
    for game in games:
        counts[game] = starts[lengths[game] + 1] - starts[lengths[game]]
        whole, rest = divmod(counts[game], 64)
        for block in range(fitting.shape[1]):
            fitting[game, block] = _FULL if block < whole else np.uint64(0)
        if rest:
            fitting[game, whole] = (_ONE << np.uint64(rest)) - _ONE


@kernel
def choose_answers(
    games: Ints,
    letters: Ints,
    dodge: bool,
    lengths: Ints,
    fitting: Bits,
    counts: Ints,
    codes: Codes,
    sets: Bits,
    offsets: Ints,
    blocks: Ints,
    starts: Ints,
    answers: Ints,
) -> None:
    """Answer with the largest family, or with a miss wherever one is possible if `dodge`."""
    tally = np.empty((4 * 64 * fitting.shape[1], 2), np.int64)
    for game in games:
        length, letter = lengths[game], letters[game]
        width = blocks[length]
        base = offsets[length] + letter * (AT_PLACE + length) * width
        repeats = base + REPEATS * width
        holders = _overlap(fitting, game, sets, base, width)
        best, best_size = 0, counts[game] - holders
        answers[game] = best
        if best_size >= holders or (dodge and best_size > 0):
            continue

        # Whole sets count the families that show one place. Only the others go word by word.
        for place in range(length):
            there = base + (AT_PLACE + place) * width
            size = 0
            for block in range(width):
                once = sets[np.uint64(there + block)] & ~sets[np.uint64(repeats + block)]
                size += count_bits(fitting[game, block] & once)
            if size > best_size:
                best, best_size = 1 << place, size
        answers[game] = best
        repeaters = _overlap(fitting, game, sets, repeats, width)
        if repeaters <= best_size:
            continue

        slots = 2
        while slots < 2 * repeaters:
            slots *= 2
        for slot in range(slots):
            tally[slot, 0] = _EMPTY_SLOT
            tally[slot, 1] = 0
        for block in range(width):
            bits = fitting[game, block] & sets[repeats + block]
            while bits:
                row = starts[length] + 64 * block + lowest_bit(bits)
                bits &= bits - _ONE
                places = places_of(codes, row, FIRST_LETTER + letter)
                slot = (places * 0x9E3779B1 >> 20) & (slots - 1)
                while tally[slot, 0] != places and tally[slot, 0] != _EMPTY_SLOT:
                    slot = (slot + 1) & (slots - 1)
                tally[slot, 0] = places
                tally[slot, 1] += 1
                size = tally[slot, 1]
                if size > best_size or (size == best_size and _rank(places) < _rank(best)):
                    best, best_size = places, size
        answers[game] = best


@kernel
def stand_by(
    games: Ints,
    letters: Ints,
    answers: Ints,
    streams: Bits,
    lengths: Ints,
    fitting: Bits,
    counts: Ints,
    codes: Codes,
    sets: Bits,
    offsets: Ints,
    blocks: Ints,
    starts: Ints,
    held: Ints,
    given_up: Ints,
    words: Codes,
) -> None:
    """Keep the words that fit each answer, and swap to one of them if the word held does not.

    A negative answer stands for the honest one.
    """
    for game in games:
        length, letter = lengths[game], letters[game]
        width = blocks[length]
        base = offsets[length] + letter * (AT_PLACE + length) * width
        repeats = base + REPEATS * width
        honest = places_of(words, game, FIRST_LETTER + letter)
        answer = honest if answers[game] < 0 else answers[game]
        count = 0
        if answer == 0:
            for block in range(width):
                kept = fitting[game, block] & ~sets[np.uint64(base + block)]
                fitting[game, block] = kept
                count += count_bits(kept)
        elif answer & (answer - 1) == 0:
            there = base + (AT_PLACE + lowest_bit(np.uint64(answer))) * width
            for block in range(width):
                once = sets[np.uint64(there + block)] & ~sets[np.uint64(repeats + block)]
                kept = fitting[game, block] & once
                fitting[game, block] = kept
                count += count_bits(kept)
        else:
            for block in range(width):
                kept = fitting[game, block] & sets[repeats + block]
                if kept:
                    for place in range(length):
                        placed = sets[base + (AT_PLACE + place) * width + block]
                        kept &= placed if answer >> place & 1 else ~placed
                fitting[game, block] = kept
                count += count_bits(kept)
        counts[game] = count
        if answer == honest:
            continue

        # The stream is read but not advanced, so later deals do not depend on how a game went.
        skip = np.int64(scramble(streams[game] + np.uint64(letter + 1)) >> np.uint64(32))
        skip = skip * count >> 32
        block = 0
        while count_bits(fitting[game, block]) <= skip:
            skip -= count_bits(fitting[game, block])
            block += 1
        bits = fitting[game, block]
        for _ in range(skip):
            bits &= bits - _ONE
        given_up[game] = held[game]
        held[game] = starts[length] + 64 * block + lowest_bit(bits)
        copy_row(words, game, codes, held[game])


@kernel
def _overlap(fitting: Bits, game: int, sets: Bits, base: int, width: int) -> int:
    count = 0
    # Unsigned indices cannot wrap round, which lets the compiler use vector instructions.
    for block in range(width):
        count += count_bits(fitting[game, block] & sets[np.uint64(base + block)])
    return count


@kernel
def _rank(places: int) -> int:
    """Of two families of one size the lower rank is kept: fewest places, then smallest mask."""
    rank: int = count_bits(np.uint64(places)) << PLACES | places
    return rank
