"""Branch and bound over sets of words of one length, with some lives left.

Against a fair host a set costs the least, over the letters, of what the letter's miss costs at once
plus the costs of all its families. The miss has a life fewer, and with none it costs no more.
Against a cheater only the family that it keeps counts, and a miss costs one.
"""

from typing import Any

import numpy as np

from ....envs.compiled import inlined, kernel
from ....envs.intrinsics import places_of
from .expansion import expand, ranked_guess
from .state import (
    FAIR,
    NO_LIMIT,
    PAUSED,
    TOLD,
    UNLIMITED,
    State,
    key_with,
    lives_that_count,
    slot_of,
)

_EFFORT_OF_RECALL = 20
_SMALL_SET = 64
_OVER_ITS_SHARE = 1.3
# The most that a set is asked to cost with a life fewer, in times its own limit.
_POORER_LOSSES, _POORER_MISTAKES = 9.0, 1.1
_UNASKED = -1
_WHOLE_SET = -1


@kernel
def search(state: State, depth: int) -> int:
    """A node's exact cost if it is under its limit, and otherwise a bound of at least the limit.

    Where a host's answers are missing, or the effort is spent, the search is PAUSED, and calling
    it again goes on from what the table holds.
    """
    node, trial = state.nodes[depth], state.trials[depth]
    if _recall(state, node):
        return int(node.least)
    if _must_pause(state, node):
        return PAUSED
    expand(state, node)
    while _choose_letter(state, node, trial):
        while _ask_poorer(state, node, trial) or _ask_family(state, node, trial):
            cost = search(state, depth + 1)
            if cost == PAUSED:
                return PAUSED
            _take_answer(state, node, trial, cost)
        _judge_letter(state, node, trial)
    _remember(state, node)
    return int(node.least)


@inlined
def _recall(state: State, node: Any) -> bool:
    """Start from what the table knows; true if that is the exact cost."""
    key = key_with(node.key, node.lives)
    entry = state.table[slot_of(state.table, key)]
    known = entry.key == key
    node.lower = entry.lower if known else 0
    node.best = entry.code if known else 0
    node.least = node.lower if node.best else NO_LIMIT
    node.tried = 0
    node.poorer = _UNASKED
    return bool(node.best)


@inlined
def _remember(state: State, node: Any) -> None:
    key = key_with(node.key, node.lives)
    entry = state.table[slot_of(state.table, key)]
    entry.key, entry.lower, entry.code = key, node.least, node.best
    entry.size = min(node.size, 2**16 - 1)


@inlined
def _must_pause(state: State, node: Any) -> bool:
    control = state.control[0]
    control.paused_depth = node.depth
    untold = control.host == TOLD and state.answers[node.depth, 0] != node.key
    return bool(untold or control.effort >= control.pause_at)


@inlined
def _choose_letter(state: State, node: Any, trial: Any) -> bool:
    """Begin the trial of the next letter that may be the best, if there is one."""
    control = state.control[0]
    while node.tried < min(control.width, node.guesses):
        if node.lower >= node.limit:
            node.least = node.limit if node.best else node.lower
            return False
        guess = ranked_guess(state, node, node.tried)
        if control.host == FAIR and _rest_are_too_rare(state, node, guess):
            return False
        if control.host != FAIR or not _follows_a_likelier(state, node, guess):
            _begin_trial(state, node, trial, guess)
            return True
        node.tried += 1
    return False


@inlined
def _rest_are_too_rare(state: State, node: Any, guess: Any) -> bool:
    """Letters come in order of their misses, and one that hits the least weight is never better."""
    bound = guess.cost + _miss_bound(state, node, guess)
    if bound >= node.limit or (node.tried and guess.missed == node.weight - 1):
        node.least = min(node.least, max(bound, node.limit))
        return True
    return False


@inlined
def _miss_bound(state: State, node: Any, guess: Any) -> int:
    """A plan for the miss is one for the whole set with a life fewer, if the hits are given up."""
    if node.poorer <= 0:
        return 0
    return int(max(node.poorer - _cost_of_giving_up(state, node, guess), 0))


@inlined
def _cost_of_giving_up(state: State, node: Any, guess: Any) -> int:
    each = 1 if state.control[0].for_wins else node.lives - 1
    return int(each * (node.weight - guess.missed))


@inlined
def _follows_a_likelier(state: State, node: Any, guess: Any) -> bool:
    """Whether all its words hold an earlier letter, which could as well be guessed first."""
    if node.size > _SMALL_SET or not node.tried:
        return False
    if node.tried == 1:
        _list_holders(state, node)
    own = state.holders[node.depth, state.families[guess.first].code]
    for nth in range(node.tried):
        earlier = state.families[ranked_guess(state, node, nth).first].code
        if not own & ~state.holders[node.depth, earlier]:
            return True
    return False


@inlined
def _list_holders(state: State, node: Any) -> None:
    holders, depth = state.holders, np.uint64(node.depth)
    for code in range(holders.shape[1]):
        holders[depth, code] = 0
    for at in range(node.size):
        row = np.uint64(state.rows[node.start + at])
        for place in range(state.members.shape[1]):
            holders[depth, state.codes[row, place]] |= 1 << at


@inlined
def _begin_trial(state: State, node: Any, trial: Any, guess: Any) -> None:
    """Add up what is known of the letter's families."""
    trial.enough = node.limit - guess.cost
    trial.total = trial.unasked = trial.shares = trial.turn = 0
    for at in range(guess.first, guess.last + 1):
        family = state.families[np.uint64(at)]
        family.lower = 0
        family.settled = trial.enough <= 0 or _costs_nothing(state, node, family)
        if family.settled:
            continue
        _recall_family(state, node, family)
        if not family.places:
            family.lower = max(family.lower, _miss_bound(state, node, guess))
        trial.total += family.lower
        if not family.settled:
            trial.unasked += family.lower
            trial.shares += _share(family)


@inlined
def _lives_of(state: State, node: Any, family: Any) -> int:
    lives = node.lives - (family.places == 0)
    return lives_that_count(family.size, lives, state.control[0].for_wins)


@inlined
def _costs_nothing(state: State, node: Any, family: Any) -> bool:
    if family.size < 2:
        return True
    lives = _lives_of(state, node, family)
    return bool(lives == 0 or (lives == UNLIMITED and state.control[0].for_wins))


@inlined
def _recall_family(state: State, node: Any, family: Any) -> None:
    state.control[0].effort += _EFFORT_OF_RECALL
    key = key_with(family.key, _lives_of(state, node, family))
    entry = state.table[slot_of(state.table, key)]
    known = entry.key == key
    family.lower = entry.lower if known else 0
    family.settled = known and entry.code != 0


@inlined
def _share(family: Any) -> int:
    """About how a set's cost grows with its weight and size."""
    return int(family.weight * np.sqrt(np.sqrt(family.size)))


@inlined
def _ask_poorer(state: State, node: Any, trial: Any) -> bool:
    """Make the next node this set with a life fewer, where that may refute all rarer letters."""
    control = state.control[0]
    if node.poorer != _UNASKED or not 1 < node.lives < UNLIMITED or trial.total >= trial.enough:
        return False
    # A narrow search's costs are no bounds, and the first letter is too likely to be the best.
    if control.width < state.order.shape[1] or not node.tried:
        return False
    wanted = trial.enough + _cost_of_giving_up(state, node, ranked_guess(state, node, node.tried))
    plausible = _POORER_LOSSES if control.for_wins else _POORER_MISTAKES
    if wanted > plausible * node.limit:
        return False
    trial.family = _WHOLE_SET
    _pose(state, node, node, node.lives - 1, wanted)
    return True


@inlined
def _ask_family(state: State, node: Any, trial: Any) -> bool:
    """Make the next node a family of the letter on trial, unless that is refuted or settled.

    Most letters are bad, and a bound is far cheaper than a cost. So each family is first asked for
    a little over its share of what would refute the letter, and then for the rest.
    """
    guess = ranked_guess(state, node, node.tried)
    count = guess.last + 1 - guess.first
    while trial.turn < 2 * count and trial.total < trial.enough:
        first_round = trial.turn < count
        trial.family = guess.first + (trial.turn if first_round else trial.turn - count)
        trial.turn += 1
        family = state.families[np.uint64(trial.family)]
        if family.settled:
            continue
        wanted = trial.enough - trial.total + family.lower
        if first_round:
            wanted = min(wanted, _take_share(trial, family))
        if wanted > family.lower:
            trial.wanted = wanted
            _move_to_front(state, node, family)
            _pose(state, node, family, _lives_of(state, node, family), wanted)
            return True
    return False


@inlined
def _take_share(trial: Any, family: Any) -> int:
    share = _share(family)
    lacking = trial.enough - trial.total + trial.unasked
    wanted = int(_OVER_ITS_SHARE * lacking * share / trial.shares) + 1
    trial.unasked -= family.lower
    trial.shares -= share
    return wanted


@inlined
def _move_to_front(state: State, node: Any, family: Any) -> None:
    rows, code, places = state.rows, family.code, family.places
    middle = np.uint64(node.start)
    for at in range(node.start, node.start + node.size):
        row = rows[np.uint64(at)]
        if places_of(state.codes, row, code) == places:
            rows[np.uint64(at)] = rows[middle]
            rows[middle] = row
            middle += np.uint64(1)


@inlined
def _pose(state: State, node: Any, words: Any, lives: int, limit: int) -> None:
    """Make the next node that of some words, which lie at the front of this one's."""
    child = state.nodes[node.depth + 1]
    child.start, child.end = node.start, node.start + node.size
    child.parents_first, child.first = node.first, node.past
    child.size, child.key, child.weight = words.size, words.key, words.weight
    child.lives, child.limit = lives, limit


@inlined
def _take_answer(state: State, node: Any, trial: Any, cost: int) -> None:
    if trial.family == _WHOLE_SET:
        node.poorer = cost
        if not state.control[0].for_wins:  # A life fewer can only spare mistakes.
            node.lower = max(node.lower, cost)
        # Nothing else has been asked yet, so the trial starts again with that bound.
        _begin_trial(state, node, trial, ranked_guess(state, node, node.tried))
    else:
        family = state.families[trial.family]
        trial.total += cost - family.lower
        family.lower = cost
        family.settled = cost < trial.wanted


@inlined
def _judge_letter(state: State, node: Any, trial: Any) -> None:
    control, guess = state.control[0], ranked_guess(state, node, node.tried)
    node.least = min(node.least, guess.cost + trial.total)
    if trial.total < trial.enough:
        node.best = state.families[guess.first].code
        node.limit = node.least
    # A plan for a set is one for each family too, so they never total more than it does.
    if control.host == FAIR:
        miss = state.families[guess.last]
        # A miss has a life fewer here, which can only lower its mistakes but adds to its losses.
        dearer = miss.lower if control.for_wins else 0
        node.lower = max(node.lower, trial.total - dearer)
    node.tried += 1
