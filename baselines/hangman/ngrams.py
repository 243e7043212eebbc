"""The letter-frequency guessers, after Heewon-Hailey/NLP-hangman-player."""

from abc import abstractmethod
from functools import lru_cache

import numpy as np

from ...envs.arrays import Array, Bools, Floats, Ints, frozen
from ...envs.compiled import kernel
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END, PLACES
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.words import WordList
from ..agent import Agent, RandomAgent

_SMOOTHING = 0.01
_UNIGRAM_WEIGHT, _BIGRAM_WEIGHT, _TRIGRAM_WEIGHT = 0.1, 0.2, 0.7


class Random(RandomAgent[HangmanSetup]):
    """Uniform over the letters left."""

    def options(self, observations: Array) -> Bools:
        return self.setup.allowed(observations)


class ScoringGuesser(Agent[HangmanSetup]):
    """Guesses the best-scoring letter not yet guessed; ties go to the first in the alphabet."""

    @abstractmethod
    def scores(self, observations: Array) -> Array:
        """A score of at least 0 for each game and letter, or one row for all games."""

    def choose(self, observations: Array) -> Ints:
        scores = np.where(self.setup.allowed(observations), self.scores(observations), -1)
        letters: Ints = scores.argmax(axis=1)
        return letters


class Unigram(ScoringGuesser):
    """The letter with the most occurrences in the known words."""

    def scores(self, observations: Array) -> Array:
        return np.asarray(_occurrences(self.setup.known).sum(axis=0))


class LengthUnigram(ScoringGuesser):
    """The letter with the most occurrences in the known words of this length."""

    def scores(self, observations: Array) -> Array:
        counts = _occurrences(self.setup.known)
        counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0))
        return np.asarray(counts[np.count_nonzero(observation.places(observations), axis=1)])


class Bigram(ScoringGuesser):
    """Sums each blank's letter probabilities given its left neighbour."""

    def scores(self, observations: Array) -> Array:
        return _score(observations, _bigram_terms(self.setup.known))


class Interpolated(ScoringGuesser):
    """Sums unigram, bigram and trigram probabilities from both sides of each blank."""

    def scores(self, observations: Array) -> Array:
        return _score(observations, _interpolated_terms(self.setup.known))


def _score(observations: Array, terms: Floats) -> Floats:
    scores = np.zeros((len(observations), terms.shape[-1]))
    _sum_over_blanks(observations, terms, scores)
    return scores


@kernel
def _sum_over_blanks(observations: Array, terms: Floats, scores: Floats) -> None:
    """A blank adds `terms[side, near, far]` for its two neighbours on each side, left first.

    The code past a word's end doubles as the start and end mark. Nothing lies beyond a mark,
    which reads as a blank there.
    """
    for game in range(len(observations)):
        for place in range(PLACES):
            if observations[game, place] != BLANK:
                continue
            for side in range(len(terms)):
                step = 2 * side - 1
                near, far = PAST_END, PAST_END
                if 0 <= place + step < PLACES:
                    near = observations[game, place + step]
                if 0 <= place + 2 * step < PLACES:
                    far = observations[game, place + 2 * step]
                if near == PAST_END:
                    far = BLANK
                for letter in range(terms.shape[3]):
                    scores[game, letter] += terms[side, near, far, letter]


@lru_cache(maxsize=8)
def _occurrences(words: WordList) -> Ints:
    """`[length, letter]`."""
    codes = FIRST_LETTER + len(words.alphabet)
    groups = np.split(words.codes, words.starts[1:-1])
    counts = np.array([np.bincount(group.ravel(), minlength=codes) for group in groups])
    return frozen(counts[:, FIRST_LETTER:])


def _neighbours(words: WordList, side: int) -> tuple[Array, Array, Array]:
    """For every letter in the list: itself, and the near and far code to its left (0) or right."""
    padded = np.pad(words.codes, ((0, 0), (2, 2)))
    inside = words.codes != PAST_END
    step = 2 * side - 1
    letter, near, far = (padded[:, 2 + n * step :][:, :PLACES][inside] for n in range(3))
    return letter - FIRST_LETTER, near.astype(np.int32), far.astype(np.int32)


def _count(contexts: Array, letters: Array, shape: tuple[int, int]) -> Ints:
    return np.bincount(contexts * shape[1] + letters, minlength=shape[0] * shape[1]).reshape(shape)


def _smoothed(counts: Array) -> Floats:
    padded: Floats = counts + _SMOOTHING
    return np.asarray(padded / padded.sum(axis=-1, keepdims=True))


@lru_cache(maxsize=8)
def _bigram_terms(words: WordList) -> Floats:
    codes = FIRST_LETTER + len(words.alphabet)
    letters, near, _ = _neighbours(words, side=0)
    counts = _count(near, letters, (codes, len(words.alphabet)))
    # A blank neighbour, like a letter that nothing ever follows, falls back on the unigram.
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    chances = counts / counts.sum(axis=1, keepdims=True)
    return frozen(np.repeat(chances[None, :, None], codes, axis=2))


@lru_cache(maxsize=8)
def _interpolated_terms(words: WordList) -> Floats:
    size = len(words.alphabet)
    codes = FIRST_LETTER + size
    # Each side carries half of the one unigram term.
    unigram = _UNIGRAM_WEIGHT / 2 * _smoothed(_occurrences(words).sum(axis=0))
    table = np.tile(unigram, (2, codes, codes, 1))
    for side in range(2):
        letters, near, far = _neighbours(words, side)
        counts = _count(near * codes + far, letters, (codes * codes, size))
        counts = counts.reshape(codes, codes, size)
        bigram = _BIGRAM_WEIGHT * _smoothed(counts.sum(axis=1, keepdims=True))
        trigram = _TRIGRAM_WEIGHT * _smoothed(counts)
        bigram[BLANK] = trigram[BLANK] = trigram[:, BLANK] = 0
        table[side] += bigram + trigram
    return frozen(table)
