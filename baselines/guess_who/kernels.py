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
    standing = np.empty((blocks, games), np.uint32)
    totals = np.empty(games, np.uint32)
    yeses = np.empty(games, np.uint32)
    # The larger part's size above the question, so that the least rank is the answer.
    ranks = np.empty(games, np.uint32)
    shift = 0
    while questions >> shift:
        shift += 1
    for game in range(games):
        totals[game], yeses[game], ranks[game] = 0, 0, 0xFFFFFFFF
    for block in range(blocks):
        cells = observations[:, BLOCK * block :]
        on_board = (1 << min(BLOCK, characters - BLOCK * block)) - 1
        for game in range(games):
            members = places_of(cells, game, 1) & on_board
            standing[block, game] = members
            totals[game] += count_bits(np.uint64(members))
    for question in range(questions):
        for block in range(blocks):
            answer = answers[question, block]
            for game in range(games):
                yeses[game] += count_bits(np.uint64(standing[block, game] & answer))
        for game in range(games):
            larger = max(yeses[game], np.uint32(totals[game] - yeses[game]))
            rank = np.uint32(larger * np.uint32(1 << shift) + np.uint32(question))
            ranks[game] = min(ranks[game], rank)
            yeses[game] = 0
    for game in range(games):
        actions[game] = ranks[game] & ((1 << shift) - 1)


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
