"""Nick Berry's strategy: count the letters of the known words that still fit."""

import numpy as np

from ...envs.arrays import Array
from ...envs.compiled import kernel
from ...envs.hangman.observation import PLACES
from ...envs.hangman.word_index import WordIndex, find_fitting, first_set, word_index
from ...envs.intrinsics import count_bits
from .ngrams import Interpolated


class Candidates(Interpolated):
    """The letter held by most known words that still fit; `interpolated` where none fits."""

    def scores(self, observations: Array) -> Array:
        scores = np.zeros((len(observations), self.setup.action_count))
        _count_holders(observations, word_index(self.setup.known), scores)
        stuck = ~scores.any(axis=1)
        if stuck.any():
            scores[stuck] = super().scores(observations[stuck])
        return scores


@kernel
def _count_holders(observations: Array, index: WordIndex, holders: Array) -> None:
    """For each letter not yet guessed, how many fitting words hold it."""
    fitting = np.empty((1, max(index.blocks)), np.uint64)
    for game in range(len(observations)):
        length = find_fitting(index, observations, game, fitting)
        for letter in range(holders.shape[1]):
            if not observations[game, PLACES + letter]:
                base, count = first_set(index, length, letter), 0
                for block in range(index.blocks[length]):
                    count += count_bits(fitting[0, block] & index.sets[np.uint64(base + block)])
                holders[game, letter] = count
