"""One sweep over a board that sums the chances of all the words that could complete it.

A state is a node of the n-gram tree: the longest context that the model remembers. It carries 32
sums at once, the chance of reaching it and that of doing so without each of 31 letters. So the
chance that a letter is absent needs no assumption that the blanks are independent.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ....envs.arrays import Array, Floats, Ints
from ....envs.compiled import kernel
from ....envs.hangman.observation import BLANK, FIRST_LETTER, PLACES, guessed, places
from .ngram_tree import END, ROOT, START_NODE

# The n-grams stand for new words, so a known one keeps just enough to stay clear of rounding.
KNOWN_WORD_WEIGHT = 0.002

_LANES = 32
_TOTAL = _LANES - 1
_UNWATCHED, _RULED_OUT = -1, -2
_MOST_STATES = 1 << 15
_ROOT_SLOT, _START_SLOT = 0, 1
_STATE = np.dtype([("node", np.int32), ("link_slot", np.int32), ("kept", np.int32)])


def sweep(nodes: Array, observation: Array, cutoff: float) -> Floats:
    """The summed chance of the words that fit and lack each letter, and last of all that fit.

    Before a blank, a context with less than `cutoff` of the total for each of its children is cut
    back to a shorter one. A guessed letter gets 0.
    """
    shown = places(observation)
    board = np.append(shown[shown != END], END).astype(np.int64)
    is_guessed = guessed(observation)
    open_letters = np.flatnonzero(is_guessed == 0)
    states = np.empty((2, _MOST_STATES), _STATE)
    sums = np.empty((2, _MOST_STATES, _LANES), np.float32)
    slots = np.empty(len(nodes), np.int32)
    chances, found = np.zeros(len(is_guessed) + 1), np.empty(_LANES)
    # More open letters than lanes take several sweeps.
    for first in range(0, max(len(open_letters), 1), _TOTAL):
        watched = open_letters[first : first + _TOTAL]
        lanes = np.full(FIRST_LETTER + len(is_guessed), _RULED_OUT)
        lanes[FIRST_LETTER + open_letters] = _UNWATCHED
        lanes[FIRST_LETTER + watched] = np.arange(len(watched))
        _sweep(nodes, board, lanes, cutoff, states, sums, slots, found)
        chances[watched], chances[-1] = found[: len(watched)], found[_TOTAL]
    return chances


@kernel
def _sweep(
    nodes: Array,
    board: Ints,
    lanes: Ints,
    cutoff: float,
    both_states: Array,
    both_sums: Array,
    slots: Array,
    found: Floats,
) -> None:
    """`lanes[code]` is the lane that sums the words without that code."""
    states, sums, next_states, next_sums = (
        both_states[0],
        both_sums[0],
        both_states[1],
        both_sums[1],
    )
    count, chance = _open(states, sums, 1.0), 1.0
    total = 1.0
    for shown in board:
        _back_off(nodes, states, sums, count, lanes, cutoff * total if shown == BLANK else 0.0)
        # Rescaled at each place, as 32 chances in a row are too small for single precision.
        chance, scale, total = chance * total, 1 / total, 0.0
        made = _open(next_states, next_sums, 0.0)
        slots[ROOT] = _ROOT_SLOT
        for slot in range(count):
            if not states[slot].kept:
                continue
            context = states[slot].node
            for child in range(nodes[context].first_child, nodes[context + 1].first_child):
                node = nodes[child]
                if lanes[node.code] != _RULED_OUT if shown == BLANK else node.code == shown:
                    state = next_states[made]
                    state.node, state.link_slot, state.kept = child, slots[node.link], False
                    slots[child] = made
                    own, borrowed = scale * node.chance, scale * node.via_link
                    if node.depth > len(board) and shown == END:
                        own *= KNOWN_WORD_WEIGHT
                    _set_lanes(next_sums, made, sums, slot, own)
                    # The link's state has counted what reached it by backing off from here.
                    _add_lanes(next_sums, state.link_slot, sums, slot, -borrowed)
                    total += sums[slot, _TOTAL] * (own - borrowed)
                    made += 1
        states, sums, next_states, next_sums, count = next_states, next_sums, states, sums, made
    for lane in range(_LANES):
        found[lane] = 0
        for slot in range(count):
            found[lane] += chance * sums[slot, lane]


@kernel
def _open(states: Array, sums: Array, starting: float) -> int:
    """Begin a place with the root and the start of a word; returns how many states that is."""
    for slot in range(_START_SLOT + 1):
        state, is_start = states[slot], slot == _START_SLOT
        state.node = START_NODE if is_start else ROOT
        state.link_slot, state.kept = _ROOT_SLOT, not is_start
        for lane in range(_LANES):
            sums[slot, lane] = starting * is_start
    return _START_SLOT + 1


@kernel
def _back_off(
    nodes: Array, states: Array, sums: Array, count: int, lanes: Ints, least: float
) -> None:
    """Pick the contexts worth keeping, and pass sums on to shorter ones, longest first."""
    # Room stays for the root's children and for the one chain of links that crosses the limit.
    room = _MOST_STATES - (PLACES + 4) * len(lanes)
    for slot in range(count - 1, _ROOT_SLOT, -1):
        state = states[slot]
        node = nodes[state.node]
        children = nodes[state.node + 1].first_child - node.first_child
        if room > 0 and sums[slot, _TOTAL] > least * max(children, 1):
            link = state
            while not link.kept:
                link.kept = True
                room -= nodes[link.node + 1].first_child - nodes[link.node].first_child
                link = states[link.link_slot]
        # A link ends in the same letter, so sums that only pass through need not lose it yet.
        if (state.kept or state.link_slot == _ROOT_SLOT) and lanes[node.code] >= 0:
            sums[slot, lanes[node.code]] = 0
        if state.kept and node.restart:
            _add_lanes(sums, _START_SLOT, sums, slot, node.restart)
        _add_lanes(sums, state.link_slot, sums, slot, node.backoff if state.kept else 1.0)


def _lane_operation(adds: bool) -> Any:
    """`target[row] = factor * source[source_row]`, or `+=`, as vector instructions.

    The compiler leaves a loop this short scalar, as it cannot tell that the rows are apart.
    """
    vector = ir.VectorType(ir.FloatType(), _LANES)
    index = ir.IntType(32)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def row_at(position: int) -> Any:
            table = context.make_array(signature.args[position])
            cells = table(context, builder, arguments[position]).data
            return builder.gep(
                builder.bitcast(cells, vector.as_pointer()), [arguments[position + 1]]
            )

        factor = builder.insert_element(ir.Constant(vector, None), arguments[4], index(0))
        factors = builder.shuffle_vector(factor, factor, ir.VectorType(index, _LANES)(None))
        result = builder.fmul(builder.load(row_at(2), align=4), factors)
        if adds:
            result = builder.fadd(result, builder.load(row_at(0), align=4))
        builder.store(result, row_at(0), align=4)
        return context.get_dummy_value()

    def operation(_: Any, target: Any, row: Any, source: Any, source_row: Any, factor: Any) -> Any:
        return types.none(target, types.intp, source, types.intp, types.float32), emit

    return intrinsic(operation)


_set_lanes, _add_lanes = _lane_operation(adds=False), _lane_operation(adds=True)
