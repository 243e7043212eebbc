"""Sets of up to 64 characters as single numbers, character 0 in the lowest bit."""

import numpy as np

from ....envs.arrays import Array, Bits, Bools, Ints, bit_sets
from ....envs.guess_who.board import Board
from .limits import check_characters, once_a_process, too_hard

MOST_SETS = 2_000_000
MOST_SET_TRAIT_PAIRS = 150_000_000


def as_sets(members: Array) -> Bits:
    return bit_sets(members)[..., 0]


def as_members(sets: Bits, characters: int) -> Bools:
    bits = np.uint64(1) << np.arange(characters, dtype=np.uint64)
    return (sets[..., None] & bits).astype(np.bool_)


def distinct_rows(flags: Array) -> tuple[Ints, Ints]:
    """Where each distinct row of a table of any width first stands, and which of them each is."""
    packed = np.packbits(flags, axis=1) if flags.size else np.zeros((len(flags), 1), np.uint8)
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def places_in(sets: Array, wanted: Array) -> Ints:
    """Indices into sorted `sets`. A set that is not there gets a neighbour's."""
    return np.searchsorted(sets[:-1], wanted)


@once_a_process
def reachable_sets(board: Board) -> Bits:
    """Every set that answers about traits can leave standing, in numerical order."""
    check_characters(board)
    traits = np.unique(as_sets(board.has.T))
    most = min(MOST_SETS, MOST_SET_TRAIT_PAIRS // len(traits))
    sets = np.array([(1 << len(board)) - 1], np.uint64)
    for trait in traits:
        parts = np.sort(np.concatenate([sets, sets & trait, sets & ~trait]))
        sets = parts[np.diff(parts, prepend=np.uint64(0)) != 0]
        if len(sets) > most:
            raise too_hard(
                most, f"sets that its {len(board.traits):,} questions can leave standing"
            )
    return sets
