"""Seeded random boards, for studying how a player generalises."""

from functools import cache

import numpy as np

from ..arrays import Array, Bools
from ..errors import GuessGymError, whole_number
from .board import MOST_CHARACTERS, MOST_TRAITS, Board

# As on the classic board, most traits are held by a minority, so that questions differ in worth.
SHARES = 0.1, 0.5
TRIES_BEFORE_EVEN_ODDS = 20


def random_board(characters: int = 24, traits: int = 21, seed: int = 0) -> Board:
    """All its characters differ, and every trait is held by some and not by others."""
    characters, traits = checked_size(characters, traits, MOST_CHARACTERS)
    generator = np.random.default_rng(whole_number("seed", seed, 0))
    shares = generator.uniform(*SHARES, traits)
    rows: dict[bytes, Bools] = {}
    misses = 0
    while len(rows) < characters:
        # With few traits to spare, the rows still free may be very unlikely ones.
        row = generator.random(traits) < (shares if misses < TRIES_BEFORE_EVEN_ODDS else 0.5)
        misses = misses + 1 if row.tobytes() in rows else 0
        rows[row.tobytes()] = row
    has = generator.permutation(np.array(list(rows.values())))
    for trait in np.flatnonzero((has == has[0]).all(axis=0)):
        has[generator.integers(characters), trait] ^= True
    return numbered_board(has)


def checked_size(characters: int, traits: int, most_characters: int) -> tuple[int, int]:
    characters = whole_number("characters", characters, 2, most_characters)
    traits = whole_number("traits", traits, 1, MOST_TRAITS)
    if 2**traits < characters:
        raise GuessGymError(
            f"{traits} traits cannot tell {characters} characters apart; "
            f"that takes at least {(characters - 1).bit_length()}"
        )
    return characters, traits


def numbered_board(has: Array) -> Board:
    return Board(*numbered_labels(*has.shape), has)


@cache
def numbered_labels(characters: int, traits: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def numbered(prefix: str, count: int) -> tuple[str, ...]:
        return tuple(f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1))

    return numbered("C", characters), numbered("trait_", traits)
