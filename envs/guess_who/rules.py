"""The rules of Guess Who, as kernels over a batch.

`sheets[seat, game]` is that player's observation, and `characters[seat, game]` its own character.
"""

import numpy as np

from ..arrays import Bools, Ints, Masks
from ..compiled import kernel

UNDECIDED = -1


@kernel
def deal(
    games: Ints, size: int, characters: Ints, sheets: Masks, masks: Masks, winners: Ints
) -> None:
    for game in games:
        winners[game] = UNDECIDED
        for seat in range(2):
            for column in range(sheets.shape[2]):
                sheets[seat, game, column] = 0
            for column in range(2 * size):
                sheets[seat, game, column] = 1
            sheets[seat, game, 2 * size + characters[seat, game]] = 1
            for action in range(masks.shape[2]):
                masks[seat, game, action] = 1


@kernel
def move(
    seat: int,
    games: Ints,
    actions: Ints,
    answers: Bools,
    official: bool,
    characters: Ints,
    sheets: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    """Let one seat take `actions[i]` in `games[i]`, which are all undecided."""
    questions, size = answers.shape
    other = 1 - seat
    for index, game in enumerate(games):
        action, sought = actions[index], characters[other, game]
        if action >= questions:
            winners[game] = seat if action - questions == sought else other
            continue
        answer = answers[action, sought]
        left = 0
        for character in range(size):
            stands = sheets[seat, game, character] & (answers[action, character] == answer)
            sheets[seat, game, character] = stands
            sheets[other, game, np.uint64(size + character)] = stands
            left += stands
        sheets[seat, game, 3 * size + action] = 1
        masks[seat, game, action] = 0
        winners[game] = seat if left == 1 and not official else UNDECIDED
