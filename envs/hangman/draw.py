"""How the host chooses a word."""

from functools import lru_cache

import numpy as np

from ..arrays import Ints, frozen
from ..chance import Chance
from ..errors import GuessGymError, a_few, probability
from .setup import HangmanSetup, Length, hangman_setup, of_length
from .word_sources import WordSource, load_words
from .words import WordList


class WordDraw:
    """Uniform over the pool, or over its hard words with probability `hard_rate`."""

    def __init__(
        self, setup: HangmanSetup, hard_words: WordSource | None, hard_rate: float
    ) -> None:
        self._pool = setup.pool
        self._hard_rate = probability("hard_rate", hard_rate)
        self._hard_rows = np.arange(0)
        if hard_words is not None:
            self._hard_rows = _rows_in_pool(load_words(hard_words), setup)
        elif hard_rate:
            raise GuessGymError("hard_rate needs hard_words to draw from")

    def rows(self, chance: Chance, games: Ints, length: Length = None) -> Ints:
        """A row of the pool for each of these games."""
        if length is None and not self._hard_rate:
            return chance.below(len(self._pool), games)
        allowed = of_length(self._pool, length)
        first = int(self._pool.starts[allowed.lengths[0]])
        rows = first + chance.below(len(allowed), games)
        hard = self._hard_rows[
            (first <= self._hard_rows) & (self._hard_rows < first + len(allowed))
        ]
        if self._hard_rate and len(hard):
            chosen = chance.luck(games) < self._hard_rate
            rows[chosen] = hard[chance.below(len(hard), games[chosen])]
        return rows


@lru_cache(maxsize=16)
def _rows_in_pool(hard: WordList, setup: HangmanSetup) -> Ints:
    # A word from another split would carry test words into training.
    split = hangman_setup(setup.words, setup.split, setup.split_seed, setup.test_size).pool
    if strangers := [word for word in hard.words if word not in split.rows]:
        raise GuessGymError(f"hard_words are not in the split {setup.split!r}: {a_few(strangers)}")
    rows = [setup.pool.rows[word] for word in hard.words if word in setup.pool.rows]
    if not rows:
        raise GuessGymError("none of hard_words has the length that was asked for")
    return frozen(np.array(rows, np.int64))
