"""Numbered boards, drawn quickly enough to give every game a new one.

A trait is the bit set of the characters who have it.
"""

import numpy as np

from ..arrays import Array, Bits, Ints, Masks
from ..compiled import kernel
from ..errors import GuessGymError
from ..intrinsics import count_bits, fill_places, scramble
from .random_boards import SHARES, TRIES_BEFORE_EVEN_ODDS

MOST_GENERATED_CHARACTERS = 64
SPLITS = ("test", "validation", "train")
FAMILIES = {"lifelike": (0.05, 0.35, 2 / 3), "random": (*SHARES, 0.0)}
"""The least and the most chance of having a trait, and the share of traits tied to the last."""

# A trait is open to all, to those with no other trait of its group, or to those with the last one.
_FREE, _EXCLUSIVE, _NESTED = range(3)
_NESTED_CHANCE = 0.8
# The test and validation splits each have one board in this many.
_PARTS = 16
_MOST_TRIES = 2000
_CHANCE_BITS = 6
_CERTAIN = 1 << _CHANCE_BITS


def generate(numbers: Ints, characters: int, traits: int, family: str, split: str) -> Masks:
    """A row for each of these boards of the split, with the characters' flags trait by trait."""
    size = len(numbers) * traits * characters
    flags = np.empty((size + 64, 1), np.int8)  # Flags are written 64 at a time.
    if not _generate(numbers, characters, traits, FAMILIES[family], SPLITS.index(split), flags):
        raise GuessGymError(
            f"boards of {characters} characters and {traits} traits are too few to have a "
            f"{split} split; set more characters or traits"
        )
    return flags[:size].reshape(len(numbers), traits * characters)


@kernel
def _generate(
    numbers: Ints,
    characters: int,
    count: int,
    family: tuple[float, float, float],
    split: int,
    flags: Array,
) -> bool:
    """Each number starts a stream of boards, and gets the first of them that is in the split."""
    traits, ties, chances = np.zeros(count, np.uint64), np.empty(count, np.int64), np.empty(count)
    for row, number in enumerate(numbers):
        stream = scramble(np.uint64(number * len(SPLITS) + split))
        for tries in range(_MOST_TRIES + 1):
            if tries == _MOST_TRIES:
                return False
            stream = _draw_recipe(stream, family, ties, chances)
            stream = _draw_traits(stream, characters, ties, chances, traits)
            if split_of(traits) == split:
                break
        for trait in range(count):
            for first in range(0, characters, 32):
                place = (row * count + trait) * characters + first
                fill_places(flags, place, -1, 0)
                fill_places(flags, place, np.int64(traits[trait] >> np.uint64(first)), 1)
    return True


@kernel
def split_of(traits: Bits) -> int:
    """It follows from the board alone, in any order of traits and characters, so none is in two."""
    odd = mixed = np.uint64(0)
    for trait in traits:
        odd ^= trait
    for trait in traits:
        mixed += scramble(np.uint64(count_bits(trait) << 8 | count_bits(trait & odd)))
    return min(int(mixed % np.uint64(_PARTS)), len(SPLITS) - 1)


@kernel
def _draw_recipe(
    stream: np.uint64, family: tuple[float, float, float], ties: Ints, chances: Array
) -> np.uint64:
    least, most, tied = family
    for trait in range(len(ties)):
        stream += np.uint64(1)
        noise = scramble(stream)
        tie, share = np.int64(noise >> np.uint64(32)) / 2**32, np.uint32(noise) / 2**32
        ties[trait] = (trait > 0) * ((tie < tied) + (tie < tied / 2))
        chances[trait] = (
            _NESTED_CHANCE if ties[trait] == _NESTED else least + (most - least) * share
        )
    return stream


@kernel
def _draw_traits(
    stream: np.uint64, characters: int, ties: Ints, chances: Array, traits: Bits
) -> np.uint64:
    """Draw everyone, and then again each who has a twin. No trait is held by all or by none."""
    everyone = ~np.uint64(0) >> np.uint64(64 - characters)
    drawing, rounds = everyone, 0
    while drawing:
        group = last = np.uint64(0)
        for trait in range(len(traits)):
            tie, chance = ties[trait], int(chances[trait] * _CERTAIN + 0.5)
            open_to = ~group if tie == _EXCLUSIVE else last if tie == _NESTED else everyone
            # With few traits to spare, the rows still free may be ones that the recipe forbids.
            if rounds > TRIES_BEFORE_EVEN_ODDS or not open_to & everyone:
                open_to, chance = everyone, _CERTAIN // 2
            last = np.uint64(0)
            while not last or last == everyone:
                stream += np.uint64(_CHANCE_BITS)
                last = traits[trait] & ~drawing | _each_with(chance, stream) & open_to & drawing
            traits[trait], group = last, last | group if tie == _EXCLUSIVE else last
        drawing, rounds = np.uint64(0), rounds + 1
        for apart in range(1, characters):
            differ, shift = np.uint64(0), np.uint64(apart)
            for trait in range(len(traits)):
                differ |= traits[trait] ^ traits[trait] >> shift
            drawing |= ~differ & everyone >> shift
    return stream


@kernel
def _each_with(chance: int, stream: np.uint64) -> np.uint64:
    """Bits that are each set `chance` times in `_CERTAIN`, from the stream's last few numbers."""
    bits = np.uint64(0)
    for place in range(_CHANCE_BITS):
        noise = scramble(stream - np.uint64(place))
        bits = bits | noise if chance >> place & 1 else bits & noise
    return bits
