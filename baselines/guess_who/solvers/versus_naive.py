"""Exact chances against `naive` for a player who watches it, by following every game at once.

`naive`'s future depends only on its standing set, the secret it seeks and its number of questions
so far. Chance flows through a sparse table of those positions by the player's views: its own
standing set and the questions that it has asked.
"""

from typing import Any, NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.core.players import Actor
from ....envs.guess_who.board import Board
from ....envs.guess_who.rules import AGENT, UNDECIDED
from ....envs.guess_who.setup import GuessWhoSetup
from .limits import Budget, once_a_process, too_hard
from .matches import dealt, no_draws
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


def beats_naive(
    setup: GuessWhoSetup, player: Actor, my_turn: bool, ours: bool, blind: bool
) -> float:
    """`ours`: the player is one of the baselines. `blind`: it ignores its own character."""
    from scipy.sparse import csr_array, diags_array

    walk, size, traits = _walk(setup.trait_board), *setup.trait_board.has.shape
    positions = len(walk.sets)
    # Drops the positions where naive is sure, and so has won or will at its next turn.
    moving = diags_array(1.0 * (walk.members.sum(axis=1) > 1)[walk.sets], format="csr")
    views = np.zeros((1, *setup.observation_space.shape), np.int8)
    setup.standing(views)[:] = 1
    # The chance of each position and view, for any one secret that the view has standing.
    start = np.arange(positions - size, positions), np.zeros(size, np.int64)
    chances = csr_array((np.full(size, 1 / size**2), start), (positions, 1))
    budget, won = Budget(MOST_POSITIONS, "positions in the games against naive"), 0.0
    for asked in range(traits + 1):
        if my_turn or asked:
            budget.spend(chances.nnz)
            places, mine = chances.tocoo().coords
            actions = _moves(setup, player, walk, views, places, mine, blind)
            choices, chosen = np.unique(mine * setup.action_count + actions, return_inverse=True)
            found, following, views = _outcomes(setup, views, choices, ours)
            won += float(chances.data @ found[chosen])
            by_choice = csr_array((chances.data, chosen, chances.indptr), (positions, len(choices)))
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
) -> Ints:
    if blind:
        keys = walk.sets[places] * len(views) + mine
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        return _moves(setup, player, walk, views, places[firsts], mine[firsts], False)[rows]
    actions, characters = np.empty(len(places), np.int64), np.eye(len(setup.board), dtype=np.int8)
    for start in range(0, len(places), _BATCH):
        batch = slice(start, start + _BATCH)
        observations = views[mine[batch]]
        setup.opponent_standing(observations)[:] = walk.members[walk.sets[places[batch]]]
        setup.own_character(observations)[:] = characters[walk.secrets[places[batch]]]
        actions[batch] = player.act(observations, no_draws)
    return actions


def _outcomes(
    setup: GuessWhoSetup, views: Array, choices: Ints, merge: bool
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
    keys = np.where(left[:, None] > 3, standing, np.sort(standing)) if merge else after
    firsts, targets = distinct_rows(keys)
    # All the secrets that a new view has standing lead to it, and together make one link.
    links = csr_array((1 / left, (sources[going], targets)), (len(choices), len(firsts)))
    return found, links, after[firsts]
