"""The compiled steps of the simple players. `greedy` runs inside the environment's step."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.compiled import kernel
from ...envs.intrinsics import count_bits, places_of

BLOCK = 32


@kernel
def most_even(observations: Array, answers: Array, characters: int, actions: Ints) -> None:
    """For each row, the first question that splits those standing most evenly.

    `answers[question, block]` holds 32 characters a block. Rows are read a whole block at a time,
    so they must be at least that wide. The games are the inner loop, which becomes vector code.
    """
    games = len(observations)
    questions, blocks = answers.shape
    work = np.empty((blocks + 4, games), np.uint32)
    total, yes, least, best = work[blocks], work[blocks + 1], work[blocks + 2], work[blocks + 3]
    for game in range(games):
        total[game], yes[game], least[game], best[game] = 0, 0, characters + 1, 0
    for block in range(blocks):
        cells = observations[:, BLOCK * block :]
        on_board = (1 << min(BLOCK, characters - BLOCK * block)) - 1
        for game in range(games):
            standing = places_of(cells, game, 1) & on_board
            work[block, game] = standing
            total[game] += count_bits(np.uint64(standing))
    for question in range(questions):
        for block in range(blocks):
            answer = answers[question, block]
            for game in range(games):
                yes[game] += count_bits(np.uint64(work[block, game] & answer))
        for game in range(games):
            no = np.uint32(total[game] - yes[game])
            larger = max(yes[game], no)
            best[game] = np.uint32(question) if larger < least[game] else best[game]
            least[game] = min(larger, least[game])
            yes[game] = 0
    for game in range(games):
        actions[game] = best[game]


@kernel
def settle(observations: Array, characters: int, official: bool, actions: Ints) -> None:
    """Name the last character standing, and replace a question already asked with an open one."""
    asked = 3 * characters
    questions = observations.shape[1] - asked
    for game in range(len(observations)):
        action = actions[game]
        if action < questions and observations[game, asked + action]:
            action = 0
            while action < questions and observations[game, asked + action]:
                action += 1
        if official:
            standing = someone = 0
            for character in range(characters):
                standing += observations[game, character]
                someone = max(someone, character * observations[game, character])
            if standing == 1 or (action == questions and actions[game] < questions):
                action = questions + someone
        elif action == questions:  # Every action is masked.
            action = 0
        actions[game] = action
