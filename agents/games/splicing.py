"""Made-up words for a warm start, so that a large network cannot just learn the list by heart."""

import numpy as np

from ...envs.arrays import Bools, Codes, Ints
from ...envs.hangman.observation import PLACES
from ...envs.hangman.words import WordList

_SHARED_LETTERS = 3
_FRESH_TRIES = 4


class Splicer:
    """Joins one word's start to another's end where they share letters: talk|ed and walk|ing."""

    def __init__(self, words: WordList, whole_list: WordList, fresh: bool = False) -> None:
        """What `whole_list` holds beyond `words` is held out, and is never made.

        Over half of all splices are real words. `fresh` tries again for those.
        """
        self._words = words
        self._tries = _FRESH_TRIES if fresh else 1
        avoided = [row for word, row in whole_list.rows.items() if fresh or word not in words.rows]
        self._avoided = {codes.tobytes() for codes in whole_list.codes[avoided]}
        rows, places = np.nonzero(words.codes)
        contexts = self._contexts(rows, places + 1)
        order = np.argsort(contexts, kind="stable")
        self._rows, self._cuts, self._sorted = rows[order], places[order] + 1, contexts[order]
        # A long word has more places to cut, and must not be drawn more often for that.
        self._weights = np.append(0, np.cumsum(1 / words.lengths[self._rows]))

    def splice(self, rows: Ints, generator: np.random.Generator) -> Codes:
        """A word that starts as each of these does; the word itself where none can be used."""
        words: Codes = self._words.codes[rows]
        waiting = np.arange(len(rows))
        for _ in range(self._tries):
            made, usable = self._try(rows[waiting], generator)
            words[waiting[usable]] = made[usable]
            waiting = waiting[~usable]
        return words

    def _try(self, rows: Ints, generator: np.random.Generator) -> tuple[Codes, Bools]:
        codes, lengths = self._words.codes, self._words.lengths
        cuts = generator.integers(lengths[rows]) + 1
        contexts = self._contexts(rows, cuts)
        first, end = (np.searchsorted(self._sorted, contexts, side) for side in ("left", "right"))
        draws = generator.uniform(self._weights[first], self._weights[end])
        joints = np.clip(np.searchsorted(self._weights, draws) - 1, first, end - 1)
        others, shifts = self._rows[joints], self._cuts[joints] - cuts
        places = np.arange(PLACES)
        padded = np.pad(codes[others], ((0, 0), (0, PLACES)))
        ends = np.take_along_axis(padded, places + shifts[:, None], axis=1)
        made = np.where(places < cuts[:, None], codes[rows], ends)
        new = np.array([word.tobytes() not in self._avoided for word in made], np.bool_)
        return made, new & (lengths[others] - shifts <= PLACES)

    def _contexts(self, rows: Ints, cuts: Ints) -> Ints:
        """The letters before each cut, as one number."""
        contexts = np.zeros(len(rows), np.int64)
        for back in range(1, _SHARED_LETTERS + 1):
            contexts = contexts << 8 | self._words.codes[rows, cuts - back] * (cuts >= back)
        return contexts
