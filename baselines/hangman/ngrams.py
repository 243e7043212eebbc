"""The letter-frequency guessers, after Heewon-Hailey/NLP-hangman-player."""

from abc import abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...envs.arrays import Array, Floats, Ints, frozen
from ...envs.compiled import kernel
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END, PLACES
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.words import WordList
from ..agent import Agent, Uniform

_SMOOTHING = 0.01
_UNIGRAM_WEIGHT, _BIGRAM_WEIGHT, _TRIGRAM_WEIGHT = 0.1, 0.2, 0.7
# A table of every context is quickest, but grows with the cube of the alphabet.
_MOST_TABLE_CELLS = 2**19


class Random(Uniform[HangmanSetup]):
    """Uniform over the letters left."""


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


class _Terms(NamedTuple):
    """What a blank adds to each letter's score in a context, which numbers `[side, near, far]`."""

    table: Floats
    """`[context, letter]`, worked out from the rest; empty for a large alphabet."""
    unigram: Floats
    bigram: Floats
    """`[side, near, letter]`."""
    unseen: Floats
    """Most trigrams never occur, so a context has one chance for all of those."""
    starts: Ints
    """The letters that do occur, and their `seen` terms, run up to the next context's start."""
    letters: Ints
    seen: Floats


def _score(observations: Array, terms: _Terms) -> Floats:
    scores = np.zeros((len(observations), len(terms.unigram)))
    _sum_over_blanks(observations, tuple(terms), scores)
    return scores


@kernel
def _sum_over_blanks(observations: Array, terms: tuple[Array, ...], scores: Floats) -> None:
    """A blank adds a term for its two neighbours on each side, left first.

    The code past a word's end doubles as the start and end mark. Nothing lies beyond a mark,
    which reads as a blank there.
    """
    table, unigram, bigram, unseen, starts, letters, seen = terms
    sides, codes, size = bigram.shape
    term = np.empty(size)
    for game in range(len(observations)):
        for place in range(PLACES):
            if observations[game, place] == PAST_END:
                break
            if observations[game, place] != BLANK:
                continue
            for side in range(sides):
                step = 2 * side - 1
                near, far = PAST_END, PAST_END
                if 0 <= place + step < PLACES:
                    near = observations[game, place + step]
                if 0 <= place + 2 * step < PLACES:
                    far = observations[game, place + 2 * step]
                if near == PAST_END:
                    far = BLANK
                context = (side * codes + near) * codes + far
                if len(table):
                    for letter in range(size):
                        scores[game, letter] += table[context, letter]
                    continue
                for letter in range(size):
                    term[letter] = unigram[letter] + (bigram[side, near, letter] + unseen[context])
                for at in range(starts[context], starts[context + 1]):
                    term[letters[at]] = seen[at]
                for letter in range(size):
                    scores[game, letter] += term[letter]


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


def _smoothed(counts: Array) -> Floats:
    padded: Floats = counts + _SMOOTHING
    return np.asarray(padded / padded.sum(axis=-1, keepdims=True))


def _terms(
    unigram: Floats, bigram: Floats, unseen: Floats, cells: Ints, trigrams: Floats
) -> _Terms:
    """`cells` are the places in the table, in order, of the `trigrams` that occur."""
    size = len(unigram)
    contexts, letters = np.divmod(cells, size)
    seen = unigram[letters] + (
        bigram.reshape(-1, size)[contexts // len(bigram[0]), letters] + trigrams
    )
    table = np.zeros((0, size))
    if unseen.size * size <= _MOST_TABLE_CELLS:
        table = (unigram + (bigram[:, :, None] + unseen[..., None])).reshape(-1, size)
        table.flat[cells] = seen
    starts = np.searchsorted(contexts, np.arange(unseen.size + 1))
    return _Terms(table, unigram, bigram, unseen.ravel(), starts, letters, seen)


@lru_cache(maxsize=8)
def _bigram_terms(words: WordList) -> _Terms:
    size = len(words.alphabet)
    codes = FIRST_LETTER + size
    letters, near, _ = _neighbours(words, side=0)
    counts = np.bincount(near * size + letters, minlength=codes * size).reshape(codes, size)
    # A blank neighbour, like a letter that nothing ever follows, falls back on the unigram.
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    chances = counts / counts.sum(axis=1, keepdims=True)
    no_trigrams = np.zeros((1, codes, codes)), np.zeros(0, np.int64), np.zeros(0)
    return _terms(np.zeros(size), chances[None], *no_trigrams)


@lru_cache(maxsize=8)
def _interpolated_terms(words: WordList) -> _Terms:
    size = len(words.alphabet)
    codes = FIRST_LETTER + size
    # Each side carries half of the one unigram term.
    unigram = _UNIGRAM_WEIGHT / 2 * _smoothed(_occurrences(words).sum(axis=0))
    bigram, unseen = np.zeros((2, codes, size)), np.zeros((2, codes, codes))
    cells, trigrams = [], []
    for side in range(2):
        letters, nears, fars = _neighbours(words, side)
        keys = np.sort((nears * codes + fars) * size + letters)
        blocks = np.split(keys, np.searchsorted(keys, np.arange(1, codes) * codes * size))
        for near in (PAST_END, *range(FIRST_LETTER, codes)):
            first = near * codes * size
            counts = np.bincount(blocks[near] - first, minlength=codes * size).reshape(-1, size)
            bigram[side, near] = _BIGRAM_WEIGHT * _smoothed(counts.sum(axis=0))
            trigram = _TRIGRAM_WEIGHT * _smoothed(counts)
            trigram[BLANK] = 0
            unseen[side, near] = trigram.min(axis=1)
            cells.append(side * codes * codes * size + first + np.flatnonzero(counts))
            trigrams.append(trigram[counts > 0])
    return _terms(unigram, bigram, unseen, np.hstack(cells), np.hstack(trigrams))
