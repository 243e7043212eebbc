"""The first step at a node of the search: its families, its guesses and a floor under its cost."""

from typing import Any

import numpy as np

from ....envs.compiled import inlined
from .state import DODGE, FAIR, LARGEST, TOLD, State


@inlined
def expand(state: State, node: Any) -> None:
    _tally_families(state, node)
    _list_guesses(state, node)
    host = state.control[0].host
    if host == FAIR:
        node.lower = max(node.lower, _fair_floor(state, node))
    elif host != TOLD:
        node.lower = max(node.lower, _cheaters_floor(state, node))


@inlined
def _tally_families(state: State, node: Any) -> None:
    """Count the node's words in each of its parent's families."""
    tallies, members = state.tallies, state.members
    # A rare letter's miss is nearly its parent, so counting the words that left is quicker.
    subtract = node.end - node.start < 2 * node.size
    for at in range(node.parents_first, node.first):
        family = state.families[np.uint64(at)]
        tally = tallies[np.uint64(family.number)]
        tally.size = family.size * subtract
        tally.key = family.key * subtract
        tally.weight = family.weight * subtract
    middle = node.start + node.size
    counted = range(middle, node.end) if subtract else range(node.start, middle)
    sign = -1 if subtract else 1
    for at in counted:
        row = np.uint64(state.rows[at])
        key, weight = state.keys[row], sign * state.weights[row]
        for column in range(members.shape[1]):
            tally = tallies[members[row, column]]
            tally.size += sign
            tally.key ^= key
            tally.weight += weight
    effort = len(counted) * members.shape[1] + 4 * (node.first - node.parents_first)
    state.control[0].effort += effort + 2 * min(node.end - node.start, len(state.rows))


@inlined
def _list_guesses(state: State, node: Any) -> None:
    """Keep the families that have words, and make a guess of each letter that has several."""
    families = state.families
    first = free = node.first
    size, key, weight = node.size, node.key, node.weight  # Of the letter's miss.
    node.guesses = 0
    for at in range(node.parents_first, node.first):
        old, family = families[np.uint64(at)], families[np.uint64(free)]
        family.number, family.code, family.places = old.number, old.code, old.places
        if old.places:
            tally = state.tallies[np.uint64(old.number)]
            family.size, family.key, family.weight = tally.size, tally.key, tally.weight
            size -= family.size
            key ^= family.key
            weight -= family.weight
            free += family.size > 0
        else:
            family.size, family.key, family.weight = size, key, weight
            if families[np.uint64(first)].size < node.size:
                _add_guess(state, node, first, free)
                first = free + 1
            free = first
            size, key, weight = node.size, node.key, node.weight
    node.past = free


@inlined
def _add_guess(state: State, node: Any, first: int, miss: int) -> None:
    control, guess = state.control[0], state.guesses[node.depth, node.guesses]
    guess.rank = guess.missed = state.families[miss].weight
    if control.host == FAIR:
        guess.first, guess.last = first, miss
        guess.cost = 0 if control.for_wins and node.lives > 1 else guess.missed
    else:
        guess.first = guess.last = kept = _kept_family(state, node, first, miss)
        guess.cost = kept == miss
        if control.width > 1:  # Width 1 is to play as `candidates` does.
            guess.rank = state.families[kept].size * (1 + guess.cost)
    nth = node.guesses
    while nth and ranked_guess(state, node, nth - 1).rank > guess.rank:
        state.order[node.depth, nth] = state.order[node.depth, nth - 1]
        nth -= 1
    state.order[node.depth, nth] = node.guesses
    node.guesses += 1


@inlined
def ranked_guess(state: State, node: Any, nth: int) -> Any:
    depth = np.uint64(node.depth)
    return state.guesses[depth, np.uint64(state.order[depth, np.uint64(nth)])]


@inlined
def _kept_family(state: State, node: Any, first: int, miss: int) -> int:
    """The one of a letter's families that a cheater answers with."""
    families, host = state.families, state.control[0].host
    kept = first
    if host == TOLD:
        while families[kept].places != state.answers[node.depth, families[miss].code]:
            kept += 1
        return kept
    for at in range(first + 1, miss):
        if families[at].size > families[kept].size:
            kept = at
    enough_to_miss = 1 if host == DODGE else families[kept].size
    return miss if families[miss].size >= enough_to_miss else kept


@inlined
def _fair_floor(state: State, node: Any) -> int:
    """Each guess on a run of misses removes no more weight than it would now."""
    mistakes, left = 0, node.weight
    for nth in range(min(node.guesses, node.lives)):
        held = node.weight - ranked_guess(state, node, nth).missed
        left = max(left - held, 0)
        mistakes += left
    if not state.control[0].for_wins:
        return mistakes
    return left if node.lives < node.guesses else 0


@inlined
def _cheaters_floor(state: State, node: Any) -> int:
    """Our cheaters miss for as long as enough words are left, and a miss removes only so many."""
    most_holders = no_hit_from = largest = 1
    for at in range(node.first, node.past):
        family = state.families[at]
        if family.places:
            largest = max(largest, family.size)
            continue
        holders = node.size - family.size
        rival = largest if state.control[0].host == LARGEST else 1
        most_holders = max(most_holders, holders)
        no_hit_from = max(no_hit_from, holders + rival)
        largest = 1
    return int((node.size - no_hit_from) // most_holders + 1)
