"""The words that fit one observation."""

import numpy as np

from ...envs.arrays import Array, Codes, Ints
from ...envs.compiled import kernel
from ...envs.hangman.observation import FIRST_LETTER, PLACES, places
from ...envs.intrinsics import places_of


def fitting_rows(codes: Codes, starts: Ints, observation: Array) -> Ints:
    """`codes` and `starts` are laid out as a word list's."""
    length = np.count_nonzero(places(observation))
    rows = np.arange(starts[length], starts[length + 1])
    return rows[: _keep_fitting(observation[None], codes, rows)]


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
