"""The rules of Hangman, as kernels over a batch.

`observations` holds each game's observation, `words` its secret, and `hidden` a bit for each blank.
"""

import numpy as np

from ..arrays import Array, Bools, Codes, Floats, Ints, Masks
from ..compiled import kernel
from ..intrinsics import copy_row, fill_places, places_of
from .observation import BLANK, FIRST_LETTER, PAST_END, PLACES

_ALL_PLACES = 2**PLACES - 1


@kernel
def deal(
    games: Ints,
    codes: Codes,
    rows: Ints,
    lives: int,
    observations: Array,
    masks: Masks,
    words: Codes,
    hidden: Ints,
    mistakes: Ints,
    over: Bools,
    won: Bools,
) -> None:
    """Start `games[i]` with the word `codes[rows[i]]`."""
    # A loop of its own, so that the waits for memory overlap.
    for index, game in enumerate(games):
        copy_row(words, game, codes, rows[index])
    for game in games:
        hidden[game] = _ALL_PLACES ^ places_of(words, game, PAST_END)
        for column in range(observations.shape[1]):
            observations[game, column] = 0
        for letter in range(masks.shape[1]):
            masks[game, letter] = 1
        fill_places(observations, game, hidden[game], BLANK)
        observations[game, -1] = lives
        mistakes[game] = 0
        over[game] = won[game] = False


@kernel
def guess(
    letters: Ints,
    passing: bool,
    pay_for_winning: bool,
    observations: Array,
    masks: Masks,
    words: Codes,
    hidden: Ints,
    mistakes: Ints,
    over: Bools,
    won: Bools,
    rewards: Floats,
) -> None:
    """Guess a letter in every game that is not over; or, if `passing`, just make a mistake.

    Hits and ends are too erratic for a processor to predict, so this is arithmetic, not branches.
    """
    for game in range(len(letters)):
        letter = letters[game]
        live = 1 - over[game]
        heard = live & (1 - passing)
        # A repeated letter has no hidden places left, which makes it a mistake.
        found = places_of(words, game, FIRST_LETTER + letter) & hidden[game] & -heard
        mistake = live & (found == 0)
        lives = observations[game, -1] - mistake
        fill_places(observations, game, found, FIRST_LETTER + letter)
        observations[game, np.uint64(PLACES + letter)] |= heard
        observations[game, -1] = lives
        masks[game, np.uint64(letter)] &= 1 - heard
        hidden[game] ^= found
        mistakes[game] += mistake
        solved, hanged = hidden[game] == 0, lives == 0
        won[game] = solved
        over[game] = solved | hanged
        rewards[game] = live * (int(solved) - int(hanged)) if pay_for_winning else -mistake
