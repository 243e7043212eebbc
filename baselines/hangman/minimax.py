"""The guesser against which no cheater gains more than the game's value."""

import numpy as np

from ...envs.arrays import Array, Codes, Ints
from ...envs.compiled import kernel
from ...envs.hangman.minimax import best_guess
from ...envs.hangman.observation import FIRST_LETTER, PLACES, guessed, places
from ...envs.hangman.setup import HangmanSetup
from ...envs.intrinsics import places_of
from .ngrams import Interpolated
from .remembering import RememberingGuesser


class Minimax(RememberingGuesser):
    """Fewest mistakes in the worst case over the known words; `interpolated` where none fits."""

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._for_unknown_words = Interpolated(setup)

    def think(self, observation: Array) -> int:
        known, batch = self.setup.known, observation[None]
        length = int(np.count_nonzero(places(observation)))
        rows = np.arange(known.starts[length], known.starts[length + 1])
        fitting = rows[: _keep_fitting(batch, known.codes, rows)]
        guess = best_guess(known, fitting, guessed(observation) == 0)
        return int(self._for_unknown_words.choose(batch)[0]) if guess is None else guess


@kernel
def _keep_fitting(batch: Array, codes: Codes, rows: Ints) -> int:
    """Move the rows that fit the batch's one observation to the front, and count them."""
    count = len(rows)
    # Hits go first, as they leave the fewest rows for the next letter.
    for misses in range(2):
        for letter in range(batch.shape[1] - PLACES - 1):
            shown = places_of(batch, 0, FIRST_LETTER + letter)
            if batch[0, PLACES + letter] and (shown == 0) == misses:
                kept = 0
                for at in range(count):
                    rows[kept] = row = rows[at]
                    kept += places_of(codes, row, FIRST_LETTER + letter) == shown
                count = kept
    return count
