"""The race between two players who see each other's standing characters, solved."""

from hashlib import sha256

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from ..strategy import best_actions
from .classes import classes_of
from .limits import once_a_process, too_hard

MOST_ENTRIES = 64_000_000


class Race:
    """`wins[rows[b], a]`: of the pairs of secrets that classes a and b allow, how many the holder
    of a wins when it is to move. Whole numbers, so ties are exact.

    Most classes fare just as another does against every rival, and share its row.
    """

    def __init__(self, setup: GuessWhoSetup) -> None:
        self.setup = setup
        self.classes = classes = classes_of(setup)
        sizes = classes.sizes.astype(np.min_scalar_type(-2 * len(setup.board) ** 2 - 1))
        self.rows = rows = np.zeros(len(sizes), np.int64)
        most_rows = min(len(sizes), MOST_ENTRIES // len(sizes))
        self.wins = wins = np.zeros((most_rows, len(sizes)), sizes.dtype)
        # Under narrow rules a player with one character left has won, so nobody moves against it.
        wins[0] = setup.official
        # Naming someone wins one pair for each secret of the opponent's.
        naming = sizes * setup.official
        known: dict[tuple[int, bytes], int] = {}
        for held in range(1, len(sizes)):
            pairs = sizes[held] * sizes
            one, two = rows[classes.parts[:, classes.starts[held] : classes.starts[held + 1]]]
            # What its holder wins by moving against each class settles what each wins against it.
            moving = np.maximum(pairs - (wins[one] + wins[two]).min(axis=0), naming)
            moving[0] = setup.official
            new = len(known) + 1
            rows[held] = known.setdefault((sizes[held], sha256(moving.data).digest()), new)
            if rows[held] == most_rows:
                raise too_hard(MOST_ENTRIES, "entries in the table of the race")
            if rows[held] == new:
                wins[new, 0] = sizes[held]
                wins[new, 1:] = np.maximum(pairs[1:] + classes.best_splits(-moving), naming[held])
        self.nbytes = len(known) * wins[0].nbytes

    def moves(self, standing: Array, rivals: Ints) -> Ints:
        """For rows of flags, each against an opponent who holds a class in `rivals`."""
        yes, no, useful, sets = self.classes.outcomes(standing)
        one, two = (self.wins[self.rows[part][sets], rivals[:, None]] for part in (yes, no))
        return self._best(standing, self.classes.sizes[rivals], one + two, useful[sets])

    def moves_against_each_class(self, standing: Array) -> Ints:
        """For a batch of one row."""
        yes, no, useful, _ = self.classes.outcomes(standing)
        losses = self.wins[self.rows[yes[0]]] + self.wins[self.rows[no[0]]]
        return self._best(standing, self.classes.sizes, losses.T, useful)

    def _best(self, standing: Array, rival_sizes: Ints, losses: Array, useful: Bools) -> Ints:
        # Wins less the number of pairs, which is the same for every move.
        asking = np.where(useful, -losses, np.iinfo(losses.dtype).min)
        return best_actions(self.setup, standing, asking, (1 - standing.sum(axis=1)) * rival_sizes)


@once_a_process
def solved_race(setup: GuessWhoSetup) -> Race:
    return Race(setup)
