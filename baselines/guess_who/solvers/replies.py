"""Exact best replies to the opponents whose next move follows from what both players see."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ....envs.arrays import Array, Bits, Bools, Floats, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from ..equilibrium import EQUILIBRIA
from ..strategy import PureStrategy, best_actions
from .classes import Classes, classes_of, holdings_of, most_to_wait_with
from .graph import MISSING, Graph, graph_from
from .limits import Budget, once_a_process
from .mixtures import Mixture, chances_of
from .sets import as_members, as_sets, distinct_rows
from .sweeps import Turns, best_reply, opening_chances

MOST_STEPS = 1_000_000_000
_STEPS_A_POSITION = 10_000
_BYTES_A_POSITION = 200
# Values are rounded to this many binary places, so that rounding errors break no ties.
_SCALE = float(1 << 32)


class Wins(NamedTuple):
    """`[row, move]`: how many of those standing I win against, with best play afterwards."""

    asking: Floats
    useful: Bools
    """Which questions tell some of those standing apart."""
    waiting: Floats


class Replies(ABC):
    setup: GuessWhoSetup
    classes: Classes
    exact = True
    """False where it looks ahead along my good questions only."""

    @abstractmethod
    def chance(self, my_turn: bool) -> float:
        """Of winning from the start."""

    @abstractmethod
    def _wins_after(self, theirs: Bits, own: Bits, classes: Ints) -> Floats:
        """`[row, column]`: my wins once I hold these classes and the opponent is to move."""

    def wins(self, observations: Array) -> Wins:
        setup = self.setup
        firsts, rows = distinct_rows(observations[:, : 3 * setup.character_count])
        seen = observations[firsts]
        standing = setup.standing(seen)
        own = np.uint64(1) << setup.own_character(seen).argmax(axis=1).astype(np.uint64)
        theirs = as_sets(setup.opponent_standing(seen)) | own
        yes, no, useful, sets = self.classes.outcomes(standing)
        useful, held = useful[sets], self.classes.of(standing)[:, None]
        parts = [np.where(useful, part[sets], held) for part in (yes, no)]
        wins = self._wins_after(theirs, own, np.hstack([*parts, held]))
        after_yes, after_no = np.hsplit(wins[:, :-1], 2)
        asking = after_yes + after_no * useful
        return Wins(asking[rows], useful[rows], wins[rows, -1:])

    def moves(self, observations: Array) -> Ints:
        setup, wins = self.setup, self.wins(observations)
        # Doubled, so that wasting a turn can lose every tie.
        worth = 2 * np.rint(wins.asking * _SCALE) - ~wins.useful
        worth[setup.asked(observations) != 0] = -2
        naming = np.full(len(worth), 2 * _SCALE)
        return best_actions(setup, setup.standing(observations), worth, naming)


class MixedReplies(Replies):
    """To `equilibrium`, which watches my board and plays by chance."""

    def __init__(self, mixture: Mixture) -> None:
        self.setup, self._mixture = mixture.setup, mixture
        self.classes, _, self.exact = holdings_of(self.setup)
        graph = mixture.graph()
        values = _solved(graph)
        self._index, self._values = graph.index, values.theirs
        self._openings = opening_chances(graph, values)

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        return 2 * self._values.nbytes

    def chance(self, my_turn: bool) -> float:
        return self._openings[not my_turn]

    def _wins_after(self, theirs: Bits, own: Bits, classes: Ints) -> Floats:
        places = np.bitwise_count(theirs & (own - np.uint64(1)))[:, None]
        starts = self._index.starts_of(theirs, classes)
        rows, columns = (starts == MISSING).nonzero()
        if len(rows):  # No game against it leads here, but a game can start anywhere.
            self._solve_too(theirs[rows], classes[rows, columns])
            starts = self._index.starts_of(theirs, classes)
        wins: Floats = self._values[starts + places]
        return wins

    def _solve_too(self, sets: Bits, classes: Ints) -> None:
        graph = graph_from(self.setup, self._mixture.weigh, sets, classes, Budget.endless())
        values = _solved(graph).theirs
        new = self._index.adopt(graph.index, start=len(self._values))
        self._values = np.concatenate([self._values, values[new]])


def _solved(graph: Graph) -> Turns:
    return best_reply(graph, chances_of(graph.moves, graph.moves.weights))


class PureReplies(Replies):
    """To a player that follows one tree of questions, whatever I do.

    A position is its standing set, and `secrets`, those of the set that I may be. Its table has,
    for each class that I may hold, how many of the pairs of secrets I win.
    """

    def __init__(self, opponent: PureStrategy, setup: GuessWhoSetup) -> None:
        self.setup = setup
        self.classes = classes_of(setup)
        self._opponent = opponent
        self._answers: list[int] = as_sets(setup.answers).tolist()
        self._may_wait = self.classes.sizes <= most_to_wait_with(setup)
        self._questions: dict[int, int] = {}
        self._tables: dict[tuple[int, int, bool], Array] = {}
        self._answered: dict[tuple[int, int], Array] = {}
        self._distinct: dict[bytes, Array] = {}
        self._everyone = (1 << len(setup.board)) - 1
        self._budget = Budget(MOST_STEPS, "steps of search for the best replies")
        self.chance(my_turn=True)
        # Other positions need no more work than these, and a refusal would end a game.
        self._budget = Budget.endless()

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        return len(self._distinct) * len(self.classes.sizes) + _BYTES_A_POSITION * len(self._tables)

    def chance(self, my_turn: bool, own_character: bool = True) -> float:
        size = len(self.setup.board)
        known = [1 << secret for secret in range(size)] if own_character else [self._everyone]
        wins = sum(int(self._table(self._everyone, secrets, my_turn)[-1]) for secrets in known)
        return wins / size**2

    def _wins_after(self, theirs: Bits, own: Bits, classes: Ints) -> Floats:
        positions: dict[tuple[int, int], int] = {}
        pairs = zip(theirs.tolist(), own.tolist(), strict=True)
        places = np.array([positions.setdefault(pair, len(positions)) for pair in pairs], np.int64)
        tables = np.zeros((len(positions), len(self.classes.sizes)), np.int8)
        for (standing, secrets), place in positions.items():
            tables[place] = self._table(standing, secrets, my_turn=False)
        return tables[places[:, None], classes].astype(np.float64)

    def _table(self, standing: int, secrets: int, my_turn: bool) -> Array:
        key = standing, secrets, my_turn
        if key not in self._tables:
            solve = self._before_my_move if my_turn else self._before_their_move
            self._tables[key] = solve(standing, secrets)
        return self._tables[key]

    def _shared(self, table: Array) -> Array:
        """Equal tables are one object, which is kept and has its key's memory."""
        content = table.tobytes()
        return self._distinct.setdefault(content, np.frombuffer(content, table.dtype))

    def _before_my_move(self, standing: int, secrets: int) -> Array:
        later, count = self._table(standing, secrets, my_turn=False), secrets.bit_count()
        key = count, id(later)
        if key not in self._answered:
            self._budget.spend(self.classes.parts.shape[1])
            wins = later * self._may_wait
            wins[1:] = np.maximum(wins[1:], self.classes.best_splits(later))
            self._answered[key] = self._shared(np.maximum(wins, count * self.setup.official))
        return self._answered[key]

    def _before_their_move(self, standing: int, secrets: int) -> Array:
        official, class_count = self.setup.official, len(self.classes.sizes)
        wins: Array = np.zeros(class_count, np.int8 if secrets.bit_count() == 1 else np.int16)
        if standing.bit_count() > 1:
            self._budget.spend(_STEPS_A_POSITION + class_count)
            yes = standing & self._answers[self._question(standing)]
            for part in yes, standing ^ yes:
                if part & secrets and (official or part.bit_count() > 1):
                    wins += self._table(part, part & secrets, my_turn=True)
        if not official:
            wins[0] = secrets.bit_count()
        return self._shared(wins)

    def _question(self, standing: int) -> int:
        if standing not in self._questions:
            setup = self.setup
            observation = np.zeros((1, setup.position_size), np.int8)
            flags = as_members(np.array([standing], np.uint64), len(setup.board))
            setup.standing(observation)[:] = flags
            self._questions[standing] = int(self._opponent.choose(observation)[0])
        return self._questions[standing]


@once_a_process
def replies_to(setup: GuessWhoSetup, kind: type[Any]) -> Replies:
    """`kind` is one of `PREDICTABLE`."""
    opponent = kind(setup)
    if kind in EQUILIBRIA:
        return MixedReplies(opponent.mixture_on(setup))
    return PureReplies(opponent, setup)
