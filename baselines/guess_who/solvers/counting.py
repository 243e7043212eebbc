"""The exact best reply to a player whose chances follow from its own set and the size of mine.

Such a player may reach any set, so the sweep fills a whole table for each character that I may be.
It cannot tell my sets of one size apart, so the usual classes lose nothing against it.
"""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Bits, Bools, Floats, Ints
from ....envs.compiled import inlined, kernel
from ....envs.core.players import Actor
from ....envs.guess_who.board import Board
from ....envs.guess_who.setup import GuessWhoSetup
from .classes import classes_of, most_to_wait_with
from .limits import too_hard
from .sets import as_members, as_sets, places_in, reachable_sets

MOST_ENTRIES = 50_000_000
_SETS_AT_ONCE = 500


class _Me(NamedTuple):
    """My classes, as `Classes` has them. Those of size s start at `size_starts[s - 1]`."""

    size_starts: Ints
    starts: Ints
    parts: Ints
    may_wait: Bools
    official: bool


class _Opponent(NamedTuple):
    """Its sets in numerical order, which puts each after its parts."""

    chances: Floats
    """`[set, size of mine - 1, action]`."""
    after: Ints
    """`[set, question]`: the set that my answer leaves."""
    sets: Ints
    """Those that have my character standing, and in which the game goes on."""
    own: int


def most_wins_by_counts(setup: GuessWhoSetup, player: Actor) -> float | None:
    """With a random first mover. None if the player can ask a question that rules nobody out."""
    size, classes = len(setup.board), classes_of(setup)
    columns = map(str, range(setup.question_count))
    sets = reachable_sets(Board(setup.names, columns, setup.answers.T))
    if len(sets) * max(len(classes.sizes), size * setup.action_count) > MOST_ENTRIES:
        raise too_hard(MOST_ENTRIES, "entries in the table of a best reply")
    chances = _chances(setup, player, sets)
    yes = sets[:, None] & as_sets(setup.answers)
    no = sets[:, None] ^ yes
    going = (np.bitwise_count(sets) > 1) | setup.official
    useless = ((yes == 0) | (no == 0)) & going[:, None]
    if (chances[:, not setup.official :, : setup.question_count].any(axis=1) & useless).any():
        return None
    size_starts = np.searchsorted(classes.sizes, np.arange(1, size + 2))
    may_wait = classes.sizes <= most_to_wait_with(setup)
    me = _Me(size_starts, classes.starts, classes.parts, may_wait, setup.official)
    after_yes, after_no, members = places_in(sets, yes), places_in(sets, no), as_members(sets, size)
    mine, theirs = np.zeros((len(sets), len(classes.sizes))), np.zeros(len(classes.sizes))
    wins = 0.0
    for own in range(size):
        after = np.where(setup.answers[:, own], after_yes, after_no)
        opponent = _Opponent(chances, after, np.flatnonzero(members[:, own] & going), own)
        _sweep(me, opponent, mine, theirs)
        wins += mine[-1, -1] + theirs[-1]
    return float(wins) / (2 * size**2)


def _chances(setup: GuessWhoSetup, player: Actor, sets: Bits) -> Floats:
    size = len(setup.board)
    chances = np.empty((len(sets), size, setup.action_count))
    for start in range(0, len(sets), _SETS_AT_ONCE):
        batch = slice(start, start + _SETS_AT_ONCE)
        seen = np.zeros((len(sets[batch]), size, setup.position_size), np.int8)
        setup.standing(seen)[:] = as_members(sets[batch], size)[:, None]
        setup.opponent_standing(seen)[:] = np.tri(size)
        setup.own_character(seen)[..., 0] = 1
        found = player.chances(seen.reshape(-1, setup.position_size))
        chances[batch] = found.reshape(len(seen), size, -1)
    return chances


@kernel
def _sweep(me: _Me, opponent: _Opponent, mine: Floats, theirs: Floats) -> None:
    """Fill `mine[set, class]`, my wins before my move. `theirs` has one set's, after it."""
    for standing in opponent.sets:
        _average_their_moves(me, opponent, standing, mine, theirs)
        for held in range(len(theirs)):
            best = max(theirs[held] * me.may_wait[held], 1.0 * me.official)
            for split in range(me.starts[held], me.starts[held + 1]):
                best = max(best, theirs[me.parts[0, split]] + theirs[me.parts[1, split]])
            mine[standing, held] = best


@inlined
def _average_their_moves(
    me: _Me, opponent: _Opponent, standing: int, mine: Floats, theirs: Floats
) -> None:
    _, sizes, actions = opponent.chances.shape
    questions = opponent.after.shape[1]
    for size in range(1, sizes + 1):
        first, last = np.uint64(me.size_starts[size - 1]), np.uint64(me.size_starts[size])
        chances = opponent.chances[standing, size - 1]
        wrong_names = 0.0
        for name in range(questions, actions):
            wrong_names += chances[name] * (name - questions != opponent.own)
        for held in range(first, last):
            theirs[held] = wrong_names * size
        for question in range(questions):
            chance, later = chances[question], mine[opponent.after[standing, question]]
            if chance > 0:
                for held in range(first, last):
                    theirs[held] += chance * later[held]
    if not me.official:
        theirs[0] = 1
