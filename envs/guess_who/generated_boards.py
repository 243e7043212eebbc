"""Numbered boards, drawn quickly enough to give every game a new one.

A trait is the bit set of the characters who have it.
"""

import numpy as np

from ..arrays import Array, Bits, Ints
from ..compiled import kernel
from ..errors import GuessGymError
from ..intrinsics import count_bits, lowest_bit, scramble
from .random_boards import SHARES, TRIES_BEFORE_EVEN_ODDS
from .setup import BLOCK

_Family = tuple[float, float, float]

MOST_GENERATED_CHARACTERS = 64
SPLITS = ("test", "validation", "train")
FAMILIES: dict[str, _Family] = {"lifelike": (0.08, 0.32, 0.6), "random": (*SHARES, 0.0)}
"""The least and the most chance of having a trait, and the share of traits tied to the last."""

# A trait is open to all, to those with no other trait of its group, or to those with the last one.
_FREE, _EXCLUSIVE, _NESTED = range(3)
_NESTED_CHANCE = 0.8
_EVEN_ODDS = 0.5, 0.5, 0.0
_CHANCE_BITS = 5
# The test and validation splits each have one board in this many.
_PARTS = 64
_MOST_TRIES = 4000
# Loops become vector code only over arrays padded to a multiple of this.
_LANES = 32


def generate(numbers: Ints, characters: int, traits: int, family: str, split: str) -> Array:
    """These boards of the split, in the form that `packed` gives."""
    boards = np.empty((len(numbers), -(-characters // BLOCK), traits), np.uint32)
    if not _generate(numbers, characters, FAMILIES[family], SPLITS.index(split), boards):
        raise GuessGymError(
            f"boards of {characters} characters and {traits} traits are too few to have a "
            f"{split} split; set more characters or traits"
        )
    return boards


@kernel
def _generate(numbers: Ints, characters: int, family: _Family, split: int, boards: Array) -> bool:
    """Each number starts a stream of boards, and gets the first of them that is in the split."""
    count, candidates = boards.shape[2], characters + -characters % _LANES
    traits = np.zeros(count + -count % _LANES, np.uint64)
    drawn, ties = np.empty_like(traits), np.empty(len(traits), np.int64)
    differ, everyone = np.empty(candidates, np.uint64), _first(characters)
    for row, number in enumerate(numbers):
        stream = scramble(np.uint64(number * len(SPLITS) + split))
        for _ in range(_MOST_TRIES):
            recipe, twins, rounds = stream, _first(candidates), 0
            # Spare characters cost nothing to draw. Twins are drawn again only if they run out.
            while count_bits(twins) > candidates - characters:
                stream, rounds = scramble(~stream), rounds + 1
                # With few traits, the rows still free may be ones that the family forbids.
                kind = family if rounds < TRIES_BEFORE_EVEN_ODDS else _EVEN_ODDS
                _draw(kind, recipe, stream, ties, drawn)
                _tie(count, characters, twins, ties, drawn, traits)
                twins = _twins(count, traits, differ)
            _replace(twins & everyone, ~twins & ~everyone, everyone, traits)
            stream = scramble(~stream)
            if split_of(traits) == split:
                break
        else:
            return False
        for block in range(boards.shape[1]):
            for trait in range(count):
                boards[row, block, trait] = traits[trait] >> np.uint64(BLOCK * block)
    return True


@kernel
def split_of(traits: Bits) -> int:
    """It follows from the board alone, in any order of traits and characters, so none is in two."""
    odd = mixed = np.uint64(0)
    for trait in range(len(traits)):
        odd ^= traits[trait]
    for trait in range(len(traits)):
        have = traits[trait]
        mixed += scramble(np.uint64(count_bits(have) << 8 | count_bits(have & odd)))
    return min(int(mixed % np.uint64(_PARTS)), len(SPLITS) - 1)


@kernel
def _draw(family: _Family, recipe: np.uint64, stream: np.uint64, ties: Ints, drawn: Bits) -> None:
    """Each trait's tie and chance, from `recipe`, and who would have it if it were open to all."""
    least, most, tied = family
    for trait in range(len(drawn)):
        noise = scramble(recipe + np.uint64(trait))
        luck, share = np.int64(noise & 0xFFFF) / 2**16, np.int64(noise >> 48) / 2**16
        ties[trait] = tie = np.int64(luck < tied) + np.int64(luck < tied / 2)
        chance = _NESTED_CHANCE if tie == _NESTED else least + (most - least) * share
        digits, have = int(chance * 2**_CHANCE_BITS + 0.5), np.uint64(0)
        # Each binary digit of the chance, from the last, halves it or halves what it lacks of 1.
        for place in range(_CHANCE_BITS):
            coins = scramble(stream + np.uint64(trait * _CHANCE_BITS + place))
            have = have & coins | (have | coins) & np.uint64(-(digits >> place & 1))
        drawn[trait] = have


@kernel
def _tie(
    count: int, characters: int, drawing: np.uint64, ties: Ints, drawn: Bits, traits: Bits
) -> None:
    """Give those in `drawing` what they drew and is open to them. No trait has all or nobody."""
    everyone, group, have = _first(characters), np.uint64(0), ~np.uint64(0)
    for trait in range(count):
        # Masks in place of branches, which the processor could not predict.
        exclusive, nested = -np.int64(ties[trait] == _EXCLUSIVE), -np.int64(ties[trait] == _NESTED)
        group &= np.uint64(exclusive)
        open_to = ~group & (have | ~np.uint64(nested))
        have = traits[trait] & ~drawing | drawn[trait] & open_to & drawing
        if not have & everyone or not ~have & everyone:  # Change one, from a random place on.
            start = (scramble(drawn[trait] + drawn[-1 - trait]) >> 32) * np.uint64(characters) >> 32
            open_to &= everyone
            among = open_to >> start << start or open_to or everyone
            have ^= np.uint64(1) << np.uint64(lowest_bit(among))
        traits[trait], group = have, group | have


@kernel
def _twins(count: int, traits: Bits, differ: Bits) -> np.uint64:
    """Those who are just like an earlier character.

    `differ[n]` has each character who differs from the one n places on.
    """
    for apart in range(len(differ)):
        differ[apart] = 0
    for first in range(0, count, 4):
        a, b, c, d = traits[first], traits[first + 1], traits[first + 2], traits[first + 3]
        for apart in range(len(differ)):
            n = np.uint64(apart)
            differ[apart] |= a ^ a >> n | b ^ b >> n | c ^ c >> n | d ^ d >> n
    twins = np.uint64(0)
    for apart in range(len(differ)):
        twins |= ~differ[apart] << np.uint64(apart) if apart else np.uint64(0)
    return twins & _first(len(differ))


@kernel
def _replace(twins: np.uint64, spares: np.uint64, everyone: np.uint64, traits: Bits) -> None:
    """Put a spare in each twin's place, and drop the other spares."""
    one = np.uint64(1)
    while twins:
        twin, spare = np.uint64(lowest_bit(twins)), np.uint64(lowest_bit(spares))
        for trait in range(len(traits)):
            traits[trait] ^= ((traits[trait] >> spare ^ traits[trait] >> twin) & one) << twin
        twins, spares = twins ^ one << twin, spares ^ one << spare
    for trait in range(len(traits)):
        traits[trait] &= everyone


@kernel
def _first(characters: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(64 - characters)
