"""Nick Berry's strategy: count the letters of the known words that still fit."""

import numpy as np

from ...envs.arrays import Array, Bits, Ints
from ...envs.compiled import kernel
from ...envs.hangman.observation import FIRST_LETTER, PAST_END, PLACES
from ...envs.hangman.word_index import AT_PLACE, word_index
from ...envs.intrinsics import count_bits, places_of
from .ngrams import Interpolated

_FULL = np.uint64(2**64 - 1)


class Candidates(Interpolated):
    """The letter held by most known words that still fit; `interpolated` where none fits."""

    def scores(self, observations: Array) -> Array:
        scores = np.zeros((len(observations), self.setup.action_count))
        _count_holders(observations, *word_index(self.setup.known), scores)
        stuck = ~scores.any(axis=1)
        if stuck.any():
            scores[stuck] = super().scores(observations[stuck])
        return scores


@kernel
def _count_holders(
    observations: Array, sets: Bits, offsets: Ints, blocks: Ints, starts: Ints, holders: Array
) -> None:
    """For each letter not yet guessed, how many fitting words hold it."""
    fitting = np.empty(max(blocks), np.uint64)
    for game in range(len(observations)):
        length = PLACES - count_bits(np.uint64(places_of(observations, game, PAST_END)))
        width, size = blocks[length], starts[length + 1] - starts[length]
        for block in range(width):
            fitting[block] = _FULL >> np.uint64(max(0, 64 * block + 64 - size))
        for letter in range(holders.shape[1]):
            if not observations[game, PLACES + letter]:
                continue
            base = offsets[length] + letter * (AT_PLACE + length) * width
            shown = places_of(observations, game, FIRST_LETTER + letter)
            if not shown:
                _keep(fitting, sets, base, width, False)
                continue
            for place in range(length):
                there = base + (AT_PLACE + place) * width
                _keep(fitting, sets, there, width, shown >> place & 1 == 1)
        for letter in range(holders.shape[1]):
            if not observations[game, PLACES + letter]:
                base = offsets[length] + letter * (AT_PLACE + length) * width
                count = 0
                for block in range(width):
                    count += count_bits(fitting[block] & sets[np.uint64(base + block)])
                holders[game, letter] = count


@kernel
def _keep(fitting: Bits, sets: Bits, base: int, width: int, members: bool) -> None:
    """Keep the members of one set of the index, or all but them."""
    flip = np.uint64(0) if members else _FULL
    for block in range(width):
        fitting[block] &= sets[np.uint64(base + block)] ^ flip
