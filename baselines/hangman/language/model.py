"""How likely each string is as the secret: a mixture of n-grams, analogies and known words."""

from functools import lru_cache

import numpy as np

from ....envs.arrays import Array, Codes, Floats, Ints, frozen
from ....envs.compiled import kernel
from ....envs.hangman.observation import FIRST_LETTER, PAST_END, PLACES
from ....envs.hangman.word_index import fitting_rows, index_of
from ....envs.hangman.words import WordList
from ....envs.intrinsics import places_of
from .analogies import analogies
from .lattice import sweep
from .ngram_tree import ngram_levels
from .smoothing import smooth

ORDER = 7
CUTOFF = 2e-4
_ANALOGY_WEIGHT, _ANALOGY_POWER = 0.9, 1.67
# Enough to find a known word quickly, and little loss when the word is new.
_KNOWN_WORDS_CHANCE = 0.02
# A longer list is sampled, which bounds memory.
_MOST_LETTERS_FITTED = 2_300_000


class SpellingModel:
    def __init__(self, words: WordList) -> None:
        codes = _sample(words)
        self.nodes = smooth(ngram_levels(codes, len(words.alphabet), ORDER))
        new, support = analogies(codes)
        listed = np.concatenate([words.codes, new])
        known_chances = np.full(len(words), _KNOWN_WORDS_CHANCE / len(words))
        new_chances = _ANALOGY_WEIGHT * support**_ANALOGY_POWER / len(codes)
        lengths = np.count_nonzero(listed, axis=1)
        order = np.argsort(lengths, kind="stable")
        self.listed = frozen(listed[order])
        self.listed_chances = np.concatenate([known_chances, new_chances])[order]
        starts = np.searchsorted(lengths[order], np.arange(PLACES + 2))
        self._index = index_of(self.listed, starts, len(words.alphabet))

    def letter_chances(self, observation: Array) -> Floats:
        """For each letter not yet guessed, the chance that the word holds it."""
        lacking = sweep(self.nodes, observation, CUTOFF)
        rows = fitting_rows(self._index, observation)
        holding = lacking[-1] - lacking[:-1]
        total = lacking[-1] + _add_holders(self.listed, self.listed_chances, rows, holding)
        return np.asarray(holding / total)


@kernel
def _add_holders(codes: Codes, chances: Floats, rows: Ints, holding: Floats) -> float:
    """Add each word's chance to each of its letters once; returns the sum of those chances."""
    total = 0.0
    for row in rows:
        total += chances[row]
        for place in range(PLACES):
            code = codes[row, place]
            if code == PAST_END:
                break
            if places_of(codes, row, code) >> place == 1:
                holding[code - FIRST_LETTER] += chances[row]
    return total


@lru_cache(maxsize=2)
def language_model(words: WordList) -> SpellingModel:
    return SpellingModel(words)


def _sample(words: WordList) -> Codes:
    share = _MOST_LETTERS_FITTED / words.lengths.sum()
    if share >= 1:
        return words.codes
    return words.codes.compress(np.random.default_rng(0).random(len(words)) < share, axis=0)
