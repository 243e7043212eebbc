"""Exact chances against `naive` for a player who watches it, by following every game at once.

`naive`'s future depends only on its standing set, the secret it seeks and its number of questions
so far. Chance flows through a sparse table of those positions by the player's views: its own
standing set and the questions that it has asked.
"""

from typing import Any, NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.core.players import Actor
from ....envs.guess_who.board import Board
from ....envs.guess_who.rules import AGENT, UNDECIDED
from ....envs.guess_who.setup import GuessWhoSetup
from .limits import Budget, once_a_process, too_hard
from .matches import dealt, likely_moves
from .race import solved_race
from .sets import as_members, as_sets, distinct_rows, places_in, reachable_sets

MOST_STEPS = 10_000_000
MOST_POSITIONS = 20_000_000
_BATCH = 50_000


class _Walk(NamedTuple):
    """A position is a row of `members` and a secret in it, in that order; the start comes last.

    `moves[to, from]` counts the traits, useful or not, that lead from one position to another.
    """

    members: Bools
    sets: Ints
    secrets: Ints
    moves: Any


@once_a_process
def _walk(board: Board) -> _Walk:
    from scipy.sparse import csc_array

    sets, traits = reachable_sets(board), as_sets(board.has.T)
    if int(np.bitwise_count(sets).sum()) * len(traits) > MOST_STEPS:
        raise too_hard(MOST_STEPS, "moves that naive can make")
    members = as_members(sets, len(board))
    places, secrets = members.nonzero()
    numbers = members.cumsum(dtype=np.int32).reshape(members.shape) - 1
    yes, no = (places_in(sets, sets[:, None] & side) for side in (traits, ~traits))
    targets = numbers[np.where(board.has[secrets], yes[places], no[places]), secrets[:, None]]
    starts = np.arange(0, targets.size + 1, len(traits))
    moves = csc_array((np.ones(targets.size), targets.ravel(), starts), (len(places),) * 2)
    moves.sum_duplicates()
    return _Walk(members, places, secrets, moves.tocsr())


@once_a_process
def _blind_walk(board: Board) -> _Walk:
    """For a player that ignores its own character, a position is only the set."""
    from scipy.sparse import csr_array

    walk = _walk(board)
    ones, places = np.ones(len(walk.sets)), np.arange(len(walk.sets))
    merged = csr_array((ones, (walk.sets, places)))
    shared = csr_array((1 / walk.members.sum(axis=1)[walk.sets], (places, walk.sets)))
    sets, secrets = np.arange(len(walk.members)), walk.members.argmax(axis=1)
    return _Walk(walk.members, sets, secrets, merged @ walk.moves @ shared)


def beats_naive(
    setup: GuessWhoSetup, player: Actor, my_turn: bool, ours: bool, blind: bool
) -> float:
    """`ours`: the player is one of the baselines. `blind`: it ignores its own character."""
    from scipy.sparse import csr_array, diags_array

    walk = (_blind_walk if blind else _walk)(setup.trait_board)
    size, traits = setup.trait_board.has.shape
    positions = len(walk.sets)
    # Drops the positions where naive is sure, and so has won or will at its next turn.
    moving = diags_array(1.0 * (walk.members.sum(axis=1) > 1)[walk.sets], format="csr")
    views = np.zeros((1, *setup.observation_space.shape), np.int8)
    setup.standing(views)[:] = 1
    # The chance of each position and view, for any one secret that the view has standing.
    starts = (walk.sets == walk.sets[-1])[:, None]
    chances = csr_array(starts / (starts.sum() * size))
    budget, won = Budget(MOST_POSITIONS, "positions in the games against naive"), 0.0
    for asked in range(traits + 1):
        if my_turn or asked:
            budget.spend(chances.nnz)
            places, mine = chances.tocoo().coords
            rows, actions, likelihoods = _moves(setup, player, walk, views, places, mine, blind)
            taken = mine[rows].astype(np.int64) * setup.action_count + actions
            choices = np.flatnonzero(np.bincount(taken))
            chosen = np.searchsorted(choices, taken)
            found, following, views = _outcomes(setup, views, choices, ours, blind)
            weights = chances.data[rows] * likelihoods
            won += float(weights @ found[chosen])
            by_choice = csr_array((weights, (places[rows], chosen)), (positions, len(choices)))
            chances = by_choice @ following
        if asked == traits or not chances.nnz:
            break
        # Each trait asked so far is among those that would leave the position as it is.
        chances = moving @ chances
        chances = (walk.moves @ chances - asked * chances) / (traits - asked)
        if not setup.official:
            chances = moving @ chances
        if not chances.nnz:
            break
    return won


def _moves(
    setup: GuessWhoSetup,
    player: Actor,
    walk: _Walk,
    views: Array,
    places: Ints,
    mine: Ints,
    blind: bool,
) -> tuple[Ints, Ints, Floats]:
    """As `likely_moves`, for naive's positions `places` and the views `mine`."""
    from scipy.sparse import csr_array, vstack

    firsts = alike = np.arange(len(places))
    if blind:  # That is equilibrium, which heeds only the row of naive's set in the race.
        rival_rows = solved_race(setup).rival_rows(walk.members)
        keys = rival_rows[places] * len(views) + mine
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
    found, characters = [], np.eye(len(setup.board), dtype=np.int8)
    for start in range(0, len(firsts), _BATCH):
        batch = firsts[start : start + _BATCH]
        observations = views[mine[batch]]
        setup.opponent_standing(observations)[:] = walk.members[walk.sets[places[batch]]]
        setup.own_character(observations)[:] = characters[walk.secrets[places[batch]]]
        rows, actions, chances = likely_moves(player, observations)
        found.append(csr_array((chances, (rows, actions)), (len(batch), setup.action_count)))
    moves = vstack(found, format="csr")[alike].tocoo()
    return *moves.coords, moves.data


def _outcomes(
    setup: GuessWhoSetup, views: Array, choices: Ints, ours: bool, blind: bool
) -> tuple[Array, Any, Array]:
    """For each view and action: the secrets found at once, and the new views that it leads to."""
    from scipy.sparse import csr_array

    mine, actions = np.divmod(choices, setup.action_count)
    sources, secrets = setup.standing(views)[mine].nonzero()
    state = dealt(setup, secrets, secrets)
    state.observations[AGENT] = views[mine[sources]]
    state.move(AGENT, np.arange(state.count), actions[sources])
    found, going = np.bincount(sources, state.winners == AGENT), state.winners == UNDECIDED
    after = state.observations[AGENT, going]
    standing = setup.standing(after)
    left = standing.sum(axis=1)
    # Our players heed only how many questions they asked, and sets of three split alike.
    # But equilibrium's chance of risking a name differs from set to set.
    most_alike = 1 if blind and setup.official else 3
    keys = np.where(left[:, None] > most_alike, standing, np.sort(standing)) if ours else after
    firsts, targets = distinct_rows(keys)
    # All the secrets that a new view has standing lead to it, and together make one link.
    links = csr_array((1 / left, (sources[going], targets)), (len(choices), len(firsts)))
    return found, links, after[firsts]
