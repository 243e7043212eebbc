"""The race between two players who see each other's standing characters, solved."""

from hashlib import sha256

import numpy as np

from ....envs.arrays import Array, Bits, Bools, Ints, bit_sets
from ....envs.compiled import inlined, kernel
from ....envs.guess_who.setup import GuessWhoSetup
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
        self.row_count = len(known) + 1
        self.nbytes = len(known) * wins[0].nbytes
        self._first_classes = np.unique(rows, return_index=True)[1]
        self._answers = bit_sets(setup.answers)

    def rival_rows(self, standing: Array) -> Ints:
        """The row of each rival's set, which is all that my best moves depend on."""
        return self.rows[self.classes.of(standing)]

    def best_moves(self, standing: Array, rival_rows: Ints, most_questions: int) -> Bools:
        """`[row, action]`: the moves that tie for best, with one question for each split."""
        rivals = self._first_classes[rival_rows]
        yes, no, useful, sets = self.classes.outcomes(standing)
        losses = sum(self.wins[self.rows[part][sets], rivals[:, None]] for part in (yes, no))
        losses = np.where(useful[sets], losses, np.iinfo(self.wins.dtype).max)
        least = losses.min(axis=1, keepdims=True)
        naming = np.zeros((len(standing), 0), np.bool_)
        if self.setup.official:
            by_naming = ((standing.sum(axis=1) - 1) * self.classes.sizes[rivals])[:, None]
            least = np.minimum(least, by_naming)
            naming = (standing != 0) & (by_naming == least)
        asking = useful[sets] & (losses == least)
        _keep_different_splits(asking, bit_sets(standing), self._answers, most_questions)
        return np.hstack([asking, naming])


@kernel
def _keep_different_splits(asking: Bools, sets: Bits, answers: Bits, most: int) -> None:
    """In each row keep the first `most` questions that split its set in different ways."""
    kept = np.empty(len(answers), np.int64)
    for row in range(len(asking)):
        count = 0
        for question in range(len(answers)):
            if not asking[row, question]:
                continue
            new = count < most
            for earlier in range(count):
                new = new and not _split_alike(sets[row], answers[question], answers[kept[earlier]])
            asking[row, question] = new
            kept[count] = question
            count += new


@inlined
def _split_alike(standing: Bits, one: Bits, other: Bits) -> bool:
    same = opposite = True
    for block in range(len(standing)):
        differing = standing[block] & (one[block] ^ other[block])
        same &= differing == 0
        opposite &= differing == standing[block]
    return same or opposite


@once_a_process
def solved_race(setup: GuessWhoSetup) -> Race:
    return Race(setup)
