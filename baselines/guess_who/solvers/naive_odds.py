"""How long `naive` takes, exactly, by inclusion and exclusion.

It has not found a secret while some rival agrees with the secret on every question asked. A group
of rivals all stay standing just when the random questions miss the u traits on which any of them
differs. So the chance of being done is a signed sum over groups, and only each group's u matters.
"""

from functools import lru_cache

import numpy as np

from ....envs.arrays import Array, Bits, Floats, Ints, bit_sets
from ....envs.compiled import kernel
from ....envs.guess_who.board import Board
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.intrinsics import count_bits
from .deadlines import Forecasts
from .limits import check_characters, once_a_process, too_hard
from .sets import as_sets

MOST_STEPS = 400_000_000
# A forecast heeds only this many rivals, those most like the secret, which are the last to fall.
FORECAST_RIVALS = 12


@kernel
def _count_groups(
    differences: Bits, nearest: Ints, sets: Bits, secrets: Ints, most: int, steps: int, terms: Ints
) -> bool:
    """Add each group's sign to `terms[row, u]`. False if that takes more than `steps`."""
    characters, _, blocks = differences.shape
    rivals = np.empty(characters, np.int64)
    untried = np.empty(characters, np.int64)
    unions = np.empty((characters, blocks), np.uint64)
    for block in range(blocks):
        unions[0, block] = 0
    for row in range(len(sets)):
        secret, count = secrets[row], 0
        for rival in nearest[secret]:
            if count < most and sets[row] >> np.uint64(rival) & np.uint64(1):
                rivals[count] = rival
                count += 1
        terms[row, 0] += 1
        depth, untried[0] = 0, count
        while depth >= 0:
            if untried[depth] == 0:
                depth -= 1
                continue
            untried[depth] -= 1
            newest, traits = untried[depth], 0
            for block in range(blocks):
                union = unions[depth, block] | differences[secret, rivals[newest], block]
                unions[depth + 1, block] = union
                traits += count_bits(union)
            # If a rival still to come adds no trait, the groups with and without it cancel.
            other, adds = 0, np.uint64(1)
            while other < newest and adds:
                adds = np.uint64(0)
                for block in range(blocks):
                    adds |= differences[secret, rivals[other], block] & ~unions[depth + 1, block]
                other += 1
            steps -= (other + 1) * blocks
            if steps < 0:
                return False
            if adds:
                depth += 1
                untried[depth] = newest
                terms[row, traits] += 1 - 2 * (depth & 1)
    return True


@once_a_process
def _rivals(board: Board) -> tuple[Bits, Ints]:
    """The traits on which each pair differs, and each character's rivals, most alike first."""
    check_characters(board)
    differences = bit_sets(board.has[:, None] != board.has)
    distances = np.bitwise_count(differences).sum(axis=2)
    return differences, np.argsort(distances, axis=1, kind="stable")[:, 1:].copy()


@lru_cache(maxsize=64)
def _misses(unasked: int, turns: int) -> Floats:
    """`[u, k]`: the chance that k of the unasked traits, drawn at random, miss u given ones."""
    left = unasked - np.arange(turns - 1)
    each = (left - np.arange(unasked + 1)[:, None]).clip(0) / left.clip(1)
    each[0] = 1
    return np.hstack([np.ones((unasked + 1, 1)), each.cumprod(axis=1)])


def _terms(board: Board, sets: Bits, secrets: Ints, most: int, steps: int) -> Ints:
    terms = np.zeros((len(sets), len(board.traits) + 1), np.int64)
    if not _count_groups(*_rivals(board), sets, secrets, most, steps, terms):
        raise too_hard(steps, "steps to count the games of naive")
    return terms


@once_a_process
def questions_needed(board: Board) -> Floats:
    """For each k, the chance that `naive` finds a random secret with its kth question."""
    check_characters(board)
    size, traits = board.has.shape
    everyone = np.full(size, (1 << size) - 1, np.uint64)
    terms = _terms(board, everyone, np.arange(size), size, MOST_STEPS).sum(axis=0)
    done: Floats = terms @ _misses(traits, traits + 1) / size
    return np.diff(done, prepend=0)


def forecast_naive(setup: GuessWhoSetup, observations: Array) -> Forecasts:
    board = setup.trait_board
    size, traits = board.has.shape
    sets, places = np.unique(as_sets(setup.opponent_standing(observations)), return_inverse=True)
    turns = np.minimum(setup.asked(observations).sum(axis=1), traits)
    own = setup.own_character(observations).argmax(axis=1)
    keys, rows = np.unique((turns * len(sets) + places) * size + own, return_inverse=True)
    turns, places, own = np.unravel_index(keys, (traits + 1, len(sets), size))
    terms = _terms(board, sets[places], own.copy(), FORECAST_RIVALS, np.iinfo(np.int64).max)
    # It has asked as many questions as I have, or one more, and all of them are useless by now.
    left, yeses = sets[:, None], sets[:, None] & as_sets(board.has.T)
    useless = ((yeses == 0) | (yeses == left)).sum(axis=1)[places]
    untouched = np.bitwise_count(sets)[places] == size
    ahead = np.where((turns == 0) & ~untouched, 1, (useless > turns) / 2)[:, None]
    done = np.zeros((len(keys), size + 1))
    for turn in np.unique(turns).tolist():
        now = turns == turn
        for asked, weights in ((turn, 1 - ahead), (min(turn + 1, traits), ahead)):
            unasked = traits - asked
            done[now] += weights[now] * (terms[now, : unasked + 1] @ _misses(unasked, size + 1))
    alive = (1 - done).clip(0, 1)
    never = warned = np.zeros_like(alive)
    if setup.official:  # Once sure, it needs a turn more to name me.
        warned = -np.diff(alive, prepend=1)
        alive += warned
    return Forecasts(alive, warned, never, rows)
