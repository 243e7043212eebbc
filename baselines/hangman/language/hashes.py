"""64-bit hashes of parts of words, such that the hash of a stem and an ending is their sum."""

import numpy as np

from ....envs.arrays import Bits, Codes
from ....envs.hangman.observation import PLACES

_BASE = np.uint64(0x9E3779B97F4A7C15)
SHIFTS = np.cumprod(np.append(np.uint64(1), np.full(PLACES, _BASE)))
"""`[n]`: the factor that moves a hash n places to the right."""


def tail_hashes(codes: Codes) -> Bits:
    """`[n, word]`: the hash of the word without its first n letters."""
    longest = int(codes.any(axis=0).sum())
    hashes = np.zeros((longest + 1, len(codes)), np.uint64)
    for place in reversed(range(longest)):
        hashes[place] = codes[:, place] + _BASE * hashes[place + 1]
    return hashes
