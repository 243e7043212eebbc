"""The least cost of any position of one length, with a limit on the work in all."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Ints
from ....envs.hangman.hosts import Host
from ....envs.hangman.minimax import forced_mistakes, worst_answer
from ....envs.hangman.observation import FIRST_LETTER
from ....envs.hangman.word_index import families_of
from ....envs.hangman.words import WordList
from .plans import effort_for, kept_plan, opening_plan
from .search import PLAYED_OUT, Goal, Search, Table, likely_rows
from .state import ENTRY, NO_LIMIT, PAUSED

_OWN_EFFORT = 200_000
# A review keeps a table for each length, so each grows only as its searches need.
_FIRST_ENTRIES, _MOST_ENTRIES = 1 << 12, 1 << 22
_EFFORT_AN_ENTRY = 1000


class Cost(NamedTuple):
    """One game's expected mistakes within its lives, or its chance of being lost."""

    mean: float
    exact: bool = True
    letter: int | None = None
    """The best guess, where that is known."""


class Costs(ABC):
    """Of sets of several `words`, with at least one life."""

    def __init__(self, words: WordList) -> None:
        self.words = words
        self.pulse: Callable[[], None] = lambda: None
        """Called about once a second of a long search."""

    @property
    def effort(self) -> int:
        """What has been spent, where that is counted."""
        return 0

    @abstractmethod
    def of(self, rows: Ints, lives: int) -> Cost:
        """With best play."""

    @abstractmethod
    def after(self, rows: Ints, lives: int, letter: int) -> Cost:
        """With this guess, and best play after it."""

    def best(self, rows: Ints, lives: int) -> Cost:
        """As `of`, and always with the letter."""
        best = self.of(rows, lives)
        if best.letter is not None:
            return best
        # Only a letter that splits the words is open in every position that they fit.
        counts = np.bincount(self.words.codes[rows].ravel())[FIRST_LETTER:]
        likeliest = np.argsort(-counts, kind="stable").tolist()
        splitting = (n for n in likeliest if len(families_of(self.words, rows, n)) > 1)
        good = (n for n in splitting if self.after(rows, lives, n).mean <= best.mean)
        return best._replace(letter=next(good))


class _Total(NamedTuple):
    """As `Search` counts it."""

    cost: int
    exact: bool = True
    letter: int | None = None


class SearchedCosts(Costs):
    """Each set gets the widest search that it can afford.

    It has a little effort of its own, and may use half of what is left in each width's store.
    Against a cheater, the cost is the mistakes whatever the goal.
    """

    def __init__(
        self, words: WordList, host: Host | None, weights: Ints | None, goal: Goal
    ) -> None:
        super().__init__(words)
        self._weights = weights
        self._goal = goal if host is None else PLAYED_OUT
        everything = np.arange(len(words))
        self._search = Search(words, everything, host, weights, self._goal.for_wins)
        self._opening = self._search.key(likely_rows(everything, weights), self._goal.lives)
        full = Table(np.zeros(_FIRST_ENTRIES, ENTRY), len(words.alphabet))
        self._tables = [full, Table.empty(2, len(words)), Table.empty(1, len(words))]
        effort = effort_for(len(words), host, goal)
        self._stores = [2 * effort, effort / 4, np.inf]
        self._found: dict[int, _Total] = {}
        self._search.report = lambda effort: self.pulse()

    @property
    def effort(self) -> int:
        return self._search.effort

    def of(self, rows: Ints, lives: int) -> Cost:
        rows = likely_rows(rows, self._weights)
        total = self._total(rows, lives)
        return Cost(total.cost / self._games(rows), total.exact, total.letter)

    def after(self, rows: Ints, lives: int, letter: int) -> Cost:
        rows = likely_rows(rows, self._weights)
        at_once, left = self._search.after(rows, letter, lives)
        totals = [self._total(family, lives_left) for family, lives_left in left]
        cost = at_once + sum(total.cost for total in totals)
        return Cost(cost / self._games(rows), all(total.exact for total in totals))

    def _games(self, rows: Ints) -> int:
        if self._search.host is not None:
            return 1
        return len(rows) if self._weights is None else int(self._search.weights[rows].sum())

    def _total(self, rows: Ints, lives: int) -> _Total:
        if len(rows) < 2 or not lives:
            return _Total(0)
        key = self._search.key(rows, lives)
        if key not in self._found:
            # A cheater's plan serves any lives.
            cheats = self._search.host is not None
            opening = len(rows) == len(self.words) if cheats else key == self._opening
            solve = self._solve_opening if opening else self._solve
            self._found[key] = solve(rows, lives)
        return self._found[key]

    def _solve_opening(self, rows: Ints, lives: int) -> _Total:
        """The mark is what `optimal` or `best-response` makes, unless a search proves better."""
        host, goal = self._search.host, self._goal
        plan = kept_plan(self.words, self._weights, goal) if host is None else None
        if plan is None or not plan.proven:
            if (total := self._solve(rows, lives)).exact:
                return total
            plan = opening_plan(self.words, host, self._weights, goal)
        if host is not None and plan.upper >= lives:
            return _Total(lives, plan.lower >= lives)
        return _Total(plan.upper, plan.proven, plan.letters[self._opening])

    def _solve(self, rows: Ints, lives: int) -> _Total:
        search = self._search
        own = search.effort + _OWN_EFFORT
        for nth, store in enumerate(self._stores):
            paid_from = max(own, search.effort)
            cost = self._search_with(nth, rows, lives, paid_from + store / 2)
            self._stores[nth] = max(store - max(search.effort - paid_from, 0), 0)
            if cost != PAUSED:
                break
        if search.host is not None and cost >= lives:
            return _Total(lives, nth == 0)
        return _Total(cost, nth == 0, search.letter)

    def _search_with(self, nth: int, rows: Ints, lives: int, last: float) -> int:
        """Search in the nth table. The full one doubles whenever the effort has outgrown it."""
        search = self._search
        limit = NO_LIMIT
        if search.host is not None:
            limit, lives = lives, PLAYED_OUT.lives
        while nth == 0 and len(self._tables[0].entries) < _MOST_ENTRIES:
            outgrown = _EFFORT_AN_ENTRY * len(self._tables[0].entries)
            cost = search.cost(self._tables[0], rows, limit, min(last, outgrown), lives)
            if cost != PAUSED or last <= outgrown:
                return cost
            self._tables[0] = self._tables[0].doubled()
        return search.cost(self._tables[nth], rows, limit, last, lives)


class MinimaxCosts(Costs):
    """The mistakes against the minimax host, which has a search of its own."""

    def of(self, rows: Ints, lives: int) -> Cost:
        return Cost(min(forced_mistakes(self.words, rows), lives))

    def after(self, rows: Ints, lives: int, letter: int) -> Cost:
        answer = worst_answer(self.words, rows, letter)
        left = families_of(self.words, rows, letter)[answer]
        return Cost(min((answer == 0) + forced_mistakes(self.words, left), lives))
