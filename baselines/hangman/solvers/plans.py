"""The best line of play that a limited search finds from a position, and a proven lower bound."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from ....envs.arrays import Ints
from ....envs.hangman.cache import load_value, save_value
from ....envs.hangman.hosts import Dodge, Host, LargestFamily
from ....envs.hangman.words import WordList, with_lengths
from ....envs.progress import searching
from .kernel import NO_LIMIT
from .search import Search, Table, likely_rows

Solved = TypeVar("Solved")

# More words get more effort.
LEAST_EFFORT, MOST_EFFORT = 600_000_000, 10_000_000_000
_EFFORT_A_WORD_FAIR, _EFFORT_A_WORD_CHEATING = 2_000_000, 5_000_000
_WIDTHS = (1, 3, 5)
_CACHE_NAMES: dict[type, str] = {
    type(None): "optimal",
    LargestFamily: "best-response-largest-family",
    Dodge: "best-response-dodge",
}


class GuessPlan(NamedTuple):
    """Mistakes are summed by the words' weights against a fair host, and one game's otherwise."""

    lower: int
    """No player makes fewer."""
    upper: int
    """The plan makes this many."""
    letters: dict[int, int]
    """The guess for each set of several words that it can meet, by the set's key."""


def key_of(words: WordList, rows: Ints) -> int:
    return int(np.bitwise_xor.reduce(_stored_keys(len(words))[rows]))


@lru_cache(maxsize=32)
def _stored_keys(count: int) -> Ints:
    """Cached plans are filed by these, and not by the search's own."""
    return np.random.PCG64(0).random_raw(count).view(np.int64)


def effort_for(count: int, host: Host | None) -> int:
    """The limit on a search from the first guess over so many words."""
    each = _EFFORT_A_WORD_FAIR if host is None else _EFFORT_A_WORD_CHEATING
    return min(max(each * count, LEAST_EFFORT), MOST_EFFORT)


def plan_for(
    words: WordList, rows: Ints, host: Host | None, weights: Ints | None = None
) -> GuessPlan:
    """From these `likely_rows` of a list of one length. A fair host is None."""
    # Only an opening's plan is kept on disk, and somebody may be waiting for a later one.
    effort = min(effort_for(len(rows), host), MOST_EFFORT // 5)
    return _Planner(Search(words, rows, host, weights), rows, effort).plan()


def opening_plan(words: WordList, host: Host | None, weights: Ints | None = None) -> GuessPlan:
    """From the first guess at a list of one length."""
    kind: type = type(host)
    if kind in _CACHE_NAMES:
        return _cached_opening(words, kind, b"" if weights is None else weights.tobytes())
    return _opening(words, host, weights)


def each_length(words: WordList, solve: Callable[[WordList], Solved]) -> list[Solved]:
    """What `solve` gives for the words of each length, the shortest first."""
    lengths, found = np.unique(words.lengths).tolist(), list[Solved]()
    with searching("lengths searched") as report:
        for length in lengths[::-1]:
            report(len(found), len(lengths))
            found.insert(0, solve(with_lengths(words, length, length)))
    return found


@lru_cache(maxsize=128)
def _cached_opening(words: WordList, kind: type, packed_weights: bytes) -> GuessPlan:
    name, question = _CACHE_NAMES[kind], f"{words.digest} {words.alphabet} {MOST_EFFORT}"
    digest = hashlib.sha256(question.encode() + packed_weights).hexdigest()
    if stored := load_value(name, digest):
        return GuessPlan(stored[0], stored[1], dict(stored[2]))
    weights = np.frombuffer(packed_weights, np.int64) if packed_weights else None
    plan = _opening(words, kind(), weights)
    save_value(name, digest, [plan.lower, plan.upper, list(plan.letters.items())])
    return plan


def _opening(words: WordList, host: Host | None, weights: Ints | None) -> GuessPlan:
    rows = likely_rows(np.arange(len(words)), weights)
    return _Planner(Search(words, rows, host, weights), rows, effort_for(len(rows), host)).plan()


class _Step(NamedTuple):
    rows: Ints
    letter: int
    misses: int
    cost: int
    below: list[int]


class _Planner:
    def __init__(self, search: Search, rows: Ints, effort: int) -> None:
        self._search, self._rows, self._budget = search, rows, effort
        self._steps: dict[int, _Step] = {}

    def plan(self) -> GuessPlan:
        search, rows = self._search, self._rows
        if len(rows) < 2:
            return GuessPlan(0, 0, {})
        with searching(f"searching {len(rows):,} words, % of the limit") as report:
            search.report = lambda spent: report(min(100 * spent // self._budget, 100), 100)
            # Narrow searches find good lines quickly. The narrowest plays as `candidates` does.
            upper = NO_LIMIT
            for width in _WIDTHS:
                table = Table.empty(width, len(rows))
                budget = np.inf if width == 1 else self._budget / 2
                if 0 <= (cost := search.cost(table, rows, upper, budget)) < upper:
                    upper, best = cost, table
            root = self._follow(best, rows, upper)
            prove = self._prove_fair if search.host is None else self._prove_cheating
            lower = prove(Table.empty(len(search.words.alphabet), len(rows)), root)
        # Where the proof was cut short, it may have bettered some lines.
        return GuessPlan(
            lower, self._total(root), {key: s.letter for key, s in self._steps.items()}
        )

    def _prove_fair(self, table: Table, root: int) -> int:
        """Solve the plan's positions, cheapest first. The rest cost no less than their families."""
        lower: dict[int, int] = {}
        for key, step in sorted(self._steps.items(), key=lambda s: (s[1].cost, len(s[1].rows))):
            cost = self._search.cost(table, step.rows, step.cost, self._budget)
            lower[key] = max(cost, sum(lower[below] for below in step.below))
            if 0 <= cost < step.cost:
                self._follow(table, step.rows, cost)
        return lower[root]

    def _prove_cheating(self, table: Table, root: int) -> int:
        """Ask for one more mistake each time. Each question takes about three times the last."""
        lower, upper = 0, self._steps[root].cost
        while lower < upper and self._search.effort < self._budget / 3:
            cost = self._search.cost(table, self._rows, lower + 1, self._budget)
            if cost == lower:
                self._follow(table, self._rows, cost)
            if cost <= lower:
                break
            lower = cost
        return lower

    def _follow(self, table: Table, rows: Ints, most: int) -> int:
        """Note each position that the search's best guesses lead to, and give this one's key."""
        cost, letter = self._search.cost(table, rows, most + 1), self._search.letter
        misses, left = self._search.after(rows, letter)
        below = [self._follow(table, family, cost) for family in left if len(family) > 1]
        key = key_of(self._search.words, rows)
        self._steps[key] = _Step(rows, letter, misses, cost, below)
        return key

    def _total(self, key: int) -> int:
        return self._steps[key].misses + sum(map(self._total, self._steps[key].below))
