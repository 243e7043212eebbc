"""Every position that any player can reach against one that mixes the race's best moves.

That opponent ignores its own character, so its moves give nothing away. A position is then its
standing set and the class of mine, and has a value for each character of its set that I may be.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bits, Bools, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from .classes import holdings_of
from .limits import MOST_CHARACTERS, Budget, check_characters
from .race import solved_race
from .sets import as_members, as_sets

Weigh = Callable[[Array, Ints], Array]
"""From standing flags and the rivals' rows in the race, to a weight for each action."""

# Values lie end to end. First come those of games that are over: a run of each whole number.
ENDINGS = np.arange(MOST_CHARACTERS + 1.0).repeat(MOST_CHARACTERS)
MISSING = -1
_LOST, _WON = 0, MOST_CHARACTERS
_CELLS_AT_ONCE = 500_000


class Moves(NamedTuple):
    """The opponent's moves. Those for one of its sets and one row of mine are one `choice`."""

    choices: Ints
    sets: Bits
    rows: Ints
    actions: Ints
    weights: Array
    yeses: Bits
    """Of its set, those who answer yes, or the one who is named."""


class Links(NamedTuple):
    """The positions as kernels take them, each after all that can follow it.

    Position p has the values from `value_starts[p]` to the next, and likewise moves and splits.
    """

    sets: Bits
    held: Ints
    """How many characters I have standing."""
    value_starts: Ints
    move_starts: Ints
    moves: Array
    """Places in `Moves`."""
    after_moves: Array
    """`[move, answer]`: where the values start that follow a yes, and a no."""
    split_starts: Ints
    after_splits: Array
    """`[split, part]`: where the values start for each part of my set."""


class Index:
    """Gives each position a key, and once it is filed, finds its values."""

    def __init__(self, class_count: int, official: bool) -> None:
        self.class_count = class_count
        self._official = official
        self._numbers: dict[int, int] = {}
        # One more entry ends them, so that a search for any key lands on some entry.
        self._keys, self._starts = np.array([np.iinfo(np.int64).max]), np.array([MISSING])

    def keys(self, sets: Bits) -> Ints:
        """Add my class to one of these for a position's key."""
        distinct, places = np.unique(sets, return_inverse=True)
        numbers = [self._numbers.setdefault(each, len(self._numbers)) for each in distinct.tolist()]
        return np.array(numbers, np.int64)[places] * self.class_count

    def sets(self, keys: Ints) -> Bits:
        return np.fromiter(self._numbers, np.uint64)[keys // self.class_count]

    def over(self, keys: Ints, sizes: Array | int) -> Bools:
        """Under narrow rules, a player with one character standing has won."""
        alone: Bools = (sizes <= 1) | (keys % self.class_count == 0)
        return alone & (not self._official)

    def file(self, keys: Ints, starts: Ints) -> None:
        order = np.argsort(keys)
        places = np.searchsorted(self._keys, keys[order])
        self._keys = np.insert(self._keys, places, keys[order])
        self._starts = np.insert(self._starts, places, starts[order])

    def adopt(self, other: "Index", start: int) -> Ints:
        """File the positions that only `other` has, from `start` on. Gives their values' places."""
        sets = other.sets(other._keys[:-1])
        keys = self.keys(sets) + other._keys[:-1] % self.class_count
        sizes = np.bitwise_count(sets).astype(np.int64)
        new = self.starts(keys, sizes) == MISSING
        self.file(keys[new], start + _starts_of(sizes[new]))
        return _spans(other._starts[:-1][new], sizes[new])

    def starts_of(self, sets: Bits, classes: Ints) -> Ints:
        """As `starts`, for `classes[row, column]` against the opponent's set in each row."""
        keys = self.keys(sets)[:, None] + classes
        return self.starts(keys, np.bitwise_count(sets)[:, None])

    def starts(self, keys: Ints, sizes: Array) -> Ints:
        """Where the values start, given the sizes of the opponent's sets; or `MISSING`."""
        places = np.searchsorted(self._keys, keys)
        starts = np.where(self._keys[places] == keys, self._starts[places], MISSING)
        endings = np.where(keys % self.class_count == 0, _WON, _LOST)
        return np.where(self.over(keys, sizes), endings, starts)


@dataclass(frozen=True)
class Graph:
    setup: GuessWhoSetup
    index: Index
    moves: Moves
    links: Links


def graph_from(
    setup: GuessWhoSetup, weigh: Weigh, sets: Bits, classes: Ints, budget: Budget
) -> Graph:
    """All that follows positions at my turn. It spends a step for each link of each value."""
    return _Explorer(setup, weigh, budget).graph(sets, classes)


def whole_graph(setup: GuessWhoSetup, weigh: Weigh, budget: Budget) -> Graph:
    """From the start of the game, which is its last position."""
    check_characters(setup.board)
    everyone = as_sets(np.ones((1, len(setup.board)), np.bool_))
    return graph_from(
        setup, weigh, everyone, np.array([holdings_of(setup).class_count - 1]), budget
    )


class _Level(NamedTuple):
    """The positions in which the opponent has one number of characters standing."""

    keys: Ints
    move_counts: Ints
    moves: Array
    split_counts: Ints
    parts: Array
    """`[split, part]`: a place in `keys`, or `MISSING` where that part wins the game."""


class _Explorer:
    """Goes from the opponent's largest sets to its smallest."""

    def __init__(self, setup: GuessWhoSetup, weigh: Weigh, budget: Budget) -> None:
        self._setup, self._weigh, self._budget = setup, weigh, budget
        holdings = holdings_of(setup)
        self._classes = holdings.classes
        self._rows = solved_race(setup).rows[holdings.merged]
        self._index = Index(holdings.class_count, setup.official)
        self._waiting: dict[int, list[Ints]] = defaultdict(list)
        self._moves: list[Moves] = []

    def graph(self, sets: Bits, classes: Ints) -> Graph:
        self._reach(self._index.keys(sets) + classes, np.bitwise_count(sets))
        levels = [self._level(size) for size in range(len(self._setup.board), 0, -1)]
        moves = Moves(*map(np.concatenate, zip(*self._moves, strict=True)))
        return Graph(self._setup, self._index, moves, self._link(levels[::-1], moves))

    def _reach(self, keys: Ints, sizes: Array) -> None:
        going = ~self._index.over(keys, sizes)
        keys, sizes = keys[going], sizes[going]
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            self._waiting[size].append(_distinct([keys[sizes == size]]))

    def _level(self, size: int) -> _Level:
        """Follow my moves from the positions that are waiting, and then the opponent's."""
        at_my_turn = _distinct(self._waiting.pop(size, []))
        classes = at_my_turn % self._index.class_count
        counts = np.diff(self._classes.starts)[classes]
        self._budget.spend(int(counts.sum()) * size)
        splits = _spans(self._classes.starts[classes], counts)
        parts = self._classes.parts.T[splits] + (at_my_turn - classes).repeat(counts)[:, None]
        keys = _distinct([at_my_turn, parts.ravel()])
        keys = keys[~self._index.over(keys, size)]
        places = np.searchsorted(keys, parts).astype(np.int32)
        places[self._index.over(parts, size)] = MISSING
        split_counts = np.zeros(len(keys), np.int64)
        split_counts[np.searchsorted(keys, at_my_turn)] = counts
        return _Level(keys, *self._follow_moves(keys, size), split_counts, places)

    def _follow_moves(self, keys: Ints, size: int) -> tuple[Ints, Array]:
        """How many moves the opponent has in each position, and their places among all moves."""
        classes = keys % self._index.class_count
        choices, chosen = np.unique(keys - classes + self._rows[classes], return_inverse=True)
        moves = self._list_moves(choices)
        widths = np.bincount(np.searchsorted(choices, moves.choices), minlength=len(choices))
        counts = widths[chosen]
        self._budget.spend(int(counts.sum()) * size)
        places = _spans(_starts_of(widths)[chosen], counts)
        mine = classes.repeat(counts)
        for left in self._sets_left(moves):
            going = left[places] != 0
            later = self._index.keys(left)[places] + mine
            self._reach(later[going], np.bitwise_count(left)[places[going]])
        places += sum(len(earlier.actions) for earlier in self._moves)
        self._moves.append(moves)
        return counts, places.astype(np.int32)

    def _list_moves(self, choices: Ints) -> Moves:
        setup, size = self._setup, len(self._setup.board)
        sets, rows = self._index.sets(choices), choices % self._index.class_count
        self._budget.spend(len(choices) * setup.question_count)
        weights = np.empty((len(choices), setup.action_count), np.uint8)
        at_once = _CELLS_AT_ONCE // setup.action_count
        for start in range(0, len(choices), at_once):
            batch = slice(start, start + at_once)
            weights[batch] = self._weigh(as_members(sets[batch], size), rows[batch])
        places, actions = weights.nonzero()
        yeses = as_sets(np.vstack([setup.answers, np.eye(size, dtype=np.bool_)]))[actions]
        return Moves(
            choices=choices[places],
            sets=sets[places],
            rows=rows[places],
            actions=actions,
            weights=weights[places, actions],
            yeses=sets[places] & yeses,
        )

    def _sets_left(self, moves: Moves) -> tuple[Bits, Bits]:
        """After a yes and after a no. A name ends the game, and leaves the empty set."""
        asking = moves.actions < self._setup.question_count
        return moves.yeses * asking, (moves.sets ^ moves.yeses) * asking

    def _link(self, levels: list[_Level], moves: Moves) -> Links:
        start = len(ENDINGS)
        for size, level in enumerate(levels, 1):
            level.parts[:] = np.where(level.parts == MISSING, _WON, start + size * level.parts)
            start += size * len(level.keys)
        positions = _Level(*map(np.concatenate, zip(*levels, strict=True)))
        sets = self._index.sets(positions.keys)
        classes = positions.keys % self._index.class_count
        value_starts = len(ENDINGS) + _starts_of(np.bitwise_count(sets))
        self._index.file(positions.keys, value_starts)
        return Links(
            sets=sets,
            held=self._classes.sizes[classes],
            value_starts=value_starts,
            move_starts=_starts_of(positions.move_counts),
            moves=positions.moves,
            after_moves=self._after(moves, positions.moves, classes.repeat(positions.move_counts)),
            split_starts=_starts_of(positions.split_counts),
            after_splits=positions.parts,
        )

    def _after(self, moves: Moves, places: Array, classes: Ints) -> Array:
        after = np.empty((len(places), 2), np.int32)
        for answer, left in enumerate(self._sets_left(moves)):
            keys = self._index.keys(left)[places] + classes
            after[:, answer] = self._index.starts(keys, np.bitwise_count(left)[places])
        # The right name leaves me no wins, and a wrong one all that I have standing.
        naming = (moves.actions >= self._setup.question_count)[places]
        after[naming, 0] = _LOST
        after[naming, 1] = _WON * self._classes.sizes[classes[naming]]
        return after


def _distinct(arrays: list[Ints]) -> Ints:
    """As `np.unique`, which hashes, and is several times slower here."""
    ordered = np.sort(np.concatenate([np.zeros(0, np.int64), *arrays]))
    distinct: Ints = ordered[np.diff(ordered, prepend=-1) != 0]
    return distinct


def _starts_of(counts: Array) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _spans(starts: Ints, counts: Ints) -> Ints:
    """`counts[i]` numbers from each of `starts`, end to end."""
    offsets: Ints = (starts - _starts_of(counts)[:-1]).repeat(counts)
    return offsets + np.arange(len(offsets))
