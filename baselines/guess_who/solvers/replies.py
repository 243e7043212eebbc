"""Exact best replies to the opponents whose next move follows from what both players see."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from ..equilibrium import Equilibrium
from ..optimal import Optimal
from ..simple import BinarySearch, Greedy
from ..strategy import PureStrategy, best_actions
from .classes import classes_of, trait_classes
from .limits import BoardTooHardError, Budget, once_a_process
from .race import solved_race
from .sets import as_members, as_sets

PREDICTABLE = (Greedy, Optimal, BinarySearch, Equilibrium)
MOST_STEPS = 1_000_000_000
_STEPS_A_POSITION = 10_000
_BYTES_A_POSITION = 200


class Wins(NamedTuple):
    """`[row, move]`: how many of the possible pairs of secrets I win, with best play afterwards."""

    asking: Array
    useful: Bools
    """Which questions tell some of those standing apart."""
    waiting: Array
    naming: Array
    """For any one character who is standing."""


class Replies:
    """A position is the opponent's standing set, and `secrets`, those of the set that I may be.

    Its table has, for each class that I may hold, how many of the pairs of secrets I win.
    """

    def __init__(self, setup: GuessWhoSetup, kind: type[PureStrategy], every_split: bool) -> None:
        self.setup = setup
        self.classes = classes_of(setup)
        self._opponent = kind(setup)
        self._answers: list[int] = as_sets(setup.answers).tolist()
        self._moves: dict[int, tuple[Ints, list[int]]] = {}
        self._tables: dict[tuple[int, int, bool], Array] = {}
        self._answered: dict[tuple[int, int], Array] = {}
        self._distinct: dict[bytes, Array] = {}
        self.exact = every_split or not _can_be_misled(setup, kind)
        # Each of my classes as the opponent's table numbers it.
        self._seen: Ints = np.arange(len(self.classes.sizes))
        if every_split:
            self.classes = every = trait_classes(setup.trait_board, False)
            self._seen = np.zeros(len(every.sizes), np.int64)
            self._seen[every.labels] = trait_classes(setup.trait_board, True).labels
        self._everyone = (1 << len(setup.board)) - 1
        self._budget = Budget(MOST_STEPS, "steps of search for the best replies")
        self.chance(True, own_character=True)
        # Other positions need no more work than these, and a refusal would end a game.
        self._budget.left = math.inf

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        rows = len(self._distinct) + len(self._moves)
        return rows * len(self.classes.sizes) + _BYTES_A_POSITION * len(self._tables)

    def chance(self, my_turn: bool, own_character: bool) -> float:
        """Of winning from the start, with or without regard to my own character."""
        size = len(self.setup.board)
        known = [1 << secret for secret in range(size)] if own_character else [self._everyone]
        wins = sum(int(self._table(self._everyone, secrets, my_turn)[-1]) for secrets in known)
        return wins / size**2

    def wins(self, observations: Array) -> Wins:
        setup = self.setup
        standing = setup.standing(observations)
        theirs = as_sets(setup.opponent_standing(observations)).tolist()
        own = as_sets(setup.own_character(observations)).tolist()
        positions: dict[tuple[int, int], int] = {}
        places = [
            positions.setdefault(pair, len(positions)) for pair in zip(theirs, own, strict=True)
        ]
        tables = np.zeros((len(positions), len(self.classes.sizes)), np.int16)
        naming = np.ones(len(positions), np.int64)
        for (left, secrets), place in positions.items():
            # Flags that show no single character of my own leave me any of the opponent's set.
            secrets = secrets if secrets.bit_count() == 1 and secrets & left else left
            tables[place], naming[place] = self._table(left, secrets, False), secrets.bit_count()
        yes, no, useful, rows = self.classes.outcomes(standing)
        mine = np.array(places, np.int64)[:, None]
        asking = tables[mine, yes[rows]] + tables[mine, no[rows]]
        waiting = tables[mine, self.classes.of(standing)[:, None]]
        return Wins(np.where(useful[rows], asking, waiting), useful[rows], waiting, naming[mine])

    def moves(self, observations: Array) -> Ints:
        setup, wins = self.setup, self.wins(observations)
        # Doubled, so that wasting a turn can lose every tie.
        worth = 2 * wins.asking - ~wins.useful
        worth[setup.asked(observations) != 0] = -2
        return best_actions(setup, setup.standing(observations), worth, 2 * wins.naming[:, 0])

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
        later, count = self._table(standing, secrets, False), secrets.bit_count()
        key = count, id(later)
        if key not in self._answered:
            self._budget.spend(self.classes.parts.shape[1])
            wins = later.copy()
            # A turn can be wasted once some question has become useless.
            if not {0, self._everyone} & set(self._answers):
                wins[-1] = 0
            wins[1:] = np.maximum(wins[1:], self.classes.best_splits(later))
            self._answered[key] = self._shared(np.maximum(wins, count * self.setup.official))
        return self._answered[key]

    def _before_their_move(self, standing: int, secrets: int) -> Array:
        setup, sizes = self.setup, self.classes.sizes
        wins: Array = np.zeros(len(sizes), np.int8 if secrets.bit_count() == 1 else np.int16)
        if standing.bit_count() > 1:
            moves, distinct = self._their_moves(standing)
            self._budget.spend(_STEPS_A_POSITION + len(distinct) * len(sizes))
            for move in distinct:
                chosen = moves == move
                if move >= setup.question_count:
                    missed = secrets & ~(1 << move - setup.question_count)
                    wins += chosen * missed.bit_count() * sizes
                    continue
                for part in standing & self._answers[move], standing & ~self._answers[move]:
                    if part & secrets and (setup.official or part.bit_count() > 1):
                        wins += chosen * self._table(part, part & secrets, True)
        if not setup.official:
            wins[0] = secrets.bit_count()
        return self._shared(wins)

    def _their_moves(self, standing: int) -> tuple[Ints, list[int]]:
        """The opponent's move for each class of mine, and the distinct ones."""
        if standing not in self._moves:
            setup = self.setup
            flags = as_members(np.array([standing], np.uint64), len(setup.board))
            if isinstance(self._opponent, Equilibrium):
                race = solved_race(setup)
                self._budget.spend(len(race.rows) * setup.question_count // 4)
                moves = race.moves_against_each_class(flags)[self._seen]
            else:
                observation = np.zeros((1, *setup.observation_space.shape), np.int8)
                setup.standing(observation)[:] = flags
                moves = self._opponent.choose(observation)
            compact = moves.astype(np.min_scalar_type(setup.action_count))
            self._moves[standing] = compact, np.flatnonzero(np.bincount(moves)).tolist()
        return self._moves[standing]


def _can_be_misled(setup: GuessWhoSetup, kind: type[PureStrategy]) -> bool:
    """Whether a split that the usual classes leave out, being poor in itself, might pay."""
    return kind is Equilibrium and not setup.name_questions


@once_a_process
def replies_to(setup: GuessWhoSetup, kind: type[PureStrategy]) -> Replies:
    if _can_be_misled(setup, kind):
        with suppress(BoardTooHardError):  # Then look ahead along my good questions only.
            return Replies(setup, kind, every_split=True)
    return Replies(setup, kind, every_split=False)
