"""The race between two players who see each other's standing characters, solved."""

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from ..strategy import best_actions
from .classes import classes_of
from .limits import once_a_process


class Race:
    """`wins[a, b]`: of the pairs of secrets that classes a and b allow, how many the holder of a
    wins when it is to move. Whole numbers, so ties are exact."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        self.setup = setup
        self.classes = classes = classes_of(setup)
        sizes = classes.sizes
        integer = np.min_scalar_type(-2 * len(setup.board) ** 2 - 1)
        wins = np.zeros((len(sizes), len(sizes)), integer, order="F")
        wins[0] = sizes
        # Naming someone wins one pair for each secret of the opponent's.
        naming = sizes * setup.official
        # Under narrow rules a player with one character left has won, so nobody moves against it.
        wins[:, 0] = setup.official
        for new in range(1, len(sizes)):
            older, pairs = slice(1, new), sizes[new] * sizes[1 : new + 1]
            one, two = classes.parts[:, classes.starts[new] : classes.starts[new + 1]]
            losses = (wins[older, one] + wins[older, two]).min(axis=1)
            wins[new, older] = np.maximum(pairs[:-1] - losses, naming[older])
            asking = pairs + classes.best_splits(-wins[new, :new])
            wins[1 : new + 1, new] = np.maximum(asking, naming[new])
        self.wins = wins

    def moves(self, standing: Array, rivals: Ints) -> Ints:
        """For rows of flags, each against an opponent who holds a class in `rivals`."""
        yes, no, useful, rows = self.classes.outcomes(standing)
        losses = self.wins[rivals[:, None], yes[rows]] + self.wins[rivals[:, None], no[rows]]
        return self._best(standing, self.classes.sizes[rivals], losses, useful[rows])

    def moves_against_each_class(self, standing: Array) -> Ints:
        """For a batch of one row."""
        yes, no, useful, _ = self.classes.outcomes(standing)
        losses = self.wins[:, yes[0]] + self.wins[:, no[0]]
        return self._best(standing, self.classes.sizes, losses, useful)

    def _best(self, standing: Array, rival_sizes: Ints, losses: Array, useful: Bools) -> Ints:
        # Wins less the number of pairs, which is the same for every move.
        asking = np.where(useful, -losses, np.iinfo(losses.dtype).min)
        return best_actions(self.setup, standing, asking, (1 - standing.sum(axis=1)) * rival_sizes)


@once_a_process
def solved_race(setup: GuessWhoSetup) -> Race:
    return Race(setup)
