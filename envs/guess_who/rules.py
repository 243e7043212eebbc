"""The rules of Guess Who, as kernels over a batch.

`observations[seat, game]` is what that player sees, and `characters[seat, game]` its own.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, Masks
from ..compiled import kernel

AGENT, OPPONENT, UNDECIDED = 0, 1, -1


@kernel
def deal(
    games: Ints, size: int, characters: Ints, observations: Masks, masks: Masks, winners: Ints
) -> None:
    for game in games:
        winners[game] = UNDECIDED
        for seat in range(2):
            for column in range(observations.shape[2]):
                observations[seat, game, column] = 0
            for column in range(2 * size):
                observations[seat, game, column] = 1
            observations[seat, game, 2 * size + characters[seat, game]] = 1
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
    observations: Masks,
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
            stands = observations[seat, game, character] & (answers[action, character] == answer)
            observations[seat, game, character] = stands
            observations[other, game, np.uint64(size + character)] = stands
            left += stands
        observations[seat, game, 3 * size + action] = 1
        masks[seat, game, action] = 0
        winners[game] = seat if left == 1 and not official else UNDECIDED


@kernel
def score_turn(
    asking: Bools,
    winners: Ints,
    turn_limit: int,
    solitaire: bool,
    turns: Ints,
    questions: Ints,
    terminated: Bools,
    truncated: Bools,
    won: Bools,
    rewards: Floats,
) -> None:
    """Count the turn that both seats have just had, and pay the agent for it."""
    for game, winner in enumerate(winners):
        live = not (terminated[game] | truncated[game])
        turns[game] += live
        questions[game] += asking[game]
        terminated[game] = winner != UNDECIDED
        truncated[game] = (winner == UNDECIDED) & (turns[game] >= turn_limit)
        won[game] = winner == AGENT
        wins, loses = int(live & (winner == AGENT)), int(live & (winner == OPPONENT))
        # Alone, a wrong name costs more than any questions could, or naming at once would pay.
        rewards[game] = -int(asking[game]) - turn_limit * loses if solitaire else wins - loses
