"""Sets of up to 64 characters as single numbers, character 0 in the lowest bit."""

from ...envs.arrays import Array, Bits, bit_sets


def as_sets(members: Array) -> Bits:
    return bit_sets(members)[..., 0]
