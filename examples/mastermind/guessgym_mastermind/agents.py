"""Mastermind's baselines."""

from functools import lru_cache

import numpy as np

import guessgym

from .game import BLACK, CODES, COLOURS, PEGS, TURNS, WHITE, Array, MastermindSetup


def fitting(observation: Array) -> Array:
    """Which codes would have given all the answers so far."""
    fits = np.ones(len(CODES), np.bool_)
    for *pegs, black, white in observation.reshape(TURNS, -1).tolist():
        if pegs[0]:
            guess = np.ravel_multi_index([peg - 1 for peg in pegs], [COLOURS] * PEGS)
            fits &= (BLACK[guess] == black) & (WHITE[guess] == white)
    return fits


class Consistent(guessgym.RandomAgent[MastermindSetup]):
    """A random code that fits all the answers so far."""

    def options(self, observations: Array) -> Array:
        return np.array([fitting(observation) for observation in observations])


class Knuth(guessgym.Agent[MastermindSetup]):
    """The guess that leaves the fewest codes at worst (Donald Knuth, 1976)."""

    def choose(self, observations: Array) -> Array:
        return np.array([_safest(fitting(observation).tobytes()) for observation in observations])


@lru_cache(maxsize=4096)
def _safest(standing: bytes) -> int:
    fits = np.frombuffer(standing, np.bool_)
    answers = BLACK[:, fits] * (PEGS + 1) + WHITE[:, fits]
    worst = np.max([(answers == answer).sum(axis=1) for answer in range((PEGS + 1) ** 2)], axis=0)
    # Of equals, a code that could be the secret; then the first.
    return int(np.argmin(2 * worst + ~fits))


AGENTS = {"consistent": Consistent, "knuth": Knuth}
