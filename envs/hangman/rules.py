"""The rules of Hangman, as kernels over a batch.

`sheets` holds each game's observation, `words` its secret, and `hidden` a bit for each blank.
"""

from ..arrays import Array, Bools, Codes, Floats, Ints, Masks
from ..compiled import kernel
from ..intrinsics import fill_places, places_of
from .observation import BLANK, FIRST_LETTER, PAST_END, PLACES

_ALL_PLACES = 2**PLACES - 1


@kernel
def deal(
    games: Ints,
    codes: Codes,
    rows: Ints,
    lives: int,
    sheets: Array,
    masks: Masks,
    words: Codes,
    hidden: Ints,
    over: Bools,
    won: Bools,
) -> None:
    """Start `games[i]` with the word `codes[rows[i]]`."""
    for index, game in enumerate(games):
        for place in range(PLACES):
            words[game, place] = codes[rows[index], place]
        hidden[game] = _ALL_PLACES ^ places_of(codes, rows[index], PAST_END)
        for column in range(sheets.shape[1]):
            sheets[game, column] = 0
        for letter in range(masks.shape[1]):
            masks[game, letter] = 1
        fill_places(sheets, game, hidden[game], BLANK)
        sheets[game, -1] = lives
        over[game] = won[game] = False


@kernel
def guess(
    letters: Ints,
    pay_for_winning: bool,
    sheets: Array,
    masks: Masks,
    words: Codes,
    hidden: Ints,
    over: Bools,
    won: Bools,
    rewards: Floats,
) -> None:
    """Guess a letter in every game that is not over.

    Hits and ends are too erratic for a processor to predict, so this is arithmetic, not branches.
    """
    for game in range(len(letters)):
        letter = letters[game]
        live = 1 - over[game]
        # A repeated letter has no hidden places left, which makes it a mistake.
        found = places_of(words, game, FIRST_LETTER + letter) & hidden[game] & -live
        mistake = live & (found == 0)
        lives = sheets[game, -1] - mistake
        fill_places(sheets, game, found, FIRST_LETTER + letter)
        sheets[game, PLACES + letter] |= live
        sheets[game, -1] = lives
        masks[game, letter] &= 1 - live
        hidden[game] ^= found
        solved, hanged = hidden[game] == 0, lives == 0
        won[game] = solved
        over[game] = solved | hanged
        rewards[game] = live * (int(solved) - int(hanged)) if pay_for_winning else -mistake
