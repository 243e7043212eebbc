"""The guesser that no fair host can exploit, however it chooses its words."""

import numpy as np

from ...envs.arrays import Array
from ...envs.hangman.observation import places
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.words import with_lengths
from ..agent import RandomAgent
from .optimal import Optimal
from .solvers.equilibrium import Solution, equilibrium_of
from .solvers.positions import survey


class Equilibrium(RandomAgent[HangmanSetup]):
    """Mixes its guesses so that no known word is much harder than the rest; else as `optimal`."""

    revision = 2

    def __init__(self, setup: HangmanSetup, seed: int | None = None) -> None:
        super().__init__(setup, seed)
        self._off_plan = Optimal(setup)

    def options(self, observations: Array) -> Array:
        """Whole numbers in proportion to each letter's chance."""
        counts, keys, _ = survey(self.setup.known, observations)
        lengths = np.count_nonzero(places(observations), axis=1) * (counts > 1)
        odds = np.zeros((len(observations), self.setup.action_count), np.int64)
        for length in np.unique(lengths[lengths > 0]).tolist():
            odds[lengths == length] = self._solution(length).odds(keys[lengths == length])
        if len(off_plan := np.flatnonzero(~odds.any(axis=1))):
            odds[off_plan, self._off_plan.choose(observations[off_plan])] = 1
        return odds

    def _solution(self, length: int) -> Solution:
        return equilibrium_of(with_lengths(self.setup.known, length, length))
