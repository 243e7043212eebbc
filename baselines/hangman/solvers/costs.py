"""The fewest mistakes from any set of words of one length, with a limit on the work in all."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Ints
from ....envs.hangman.hosts import Host
from ....envs.hangman.minimax import forced_mistakes, worst_answer
from ....envs.hangman.word_index import families_of
from ....envs.hangman.words import WordList
from .kernel import NO_LIMIT, PAUSED
from .plans import effort_for, key_of, opening_plan
from .search import Search, Table, likely_rows

_EFFORT_A_WORD = 20_000
_NARROW = 2


class Cost(NamedTuple):
    """One game's expected mistakes."""

    mistakes: float
    exact: bool = True
    letter: int | None = None
    """The best guess, where the search tells it."""


def tables_for(words: WordList) -> tuple[Table, Table]:
    """A full and a narrow one, for all the lengths of a list to share."""
    return Table.empty(len(words.alphabet), len(words)), Table.empty(_NARROW, len(words))


class SearchedCosts:
    """Each set gets a little effort of its own, and may use half of what is left in a store."""

    def __init__(
        self, words: WordList, host: Host | None, weights: Ints | None, tables: tuple[Table, Table]
    ) -> None:
        self.words, self._weights, (self._full, self._narrow) = words, weights, tables
        everything = np.arange(len(words))
        self._search = Search(words, everything, host, weights)
        self._opening = self._search.key(likely_rows(everything, weights))
        self._store = 2 * effort_for(len(words), host)
        self._found: dict[int, tuple[int, bool, int | None]] = {}

    def of(self, rows: Ints) -> Cost:
        rows = likely_rows(rows, self._weights)
        total, exact, letter = self._total(rows)
        return Cost(total / self._games(rows), exact, letter)

    def after(self, rows: Ints, letter: int) -> Cost:
        rows, exact = likely_rows(rows, self._weights), True
        total, left = self._search.after(rows, letter)
        for more, proven, _ in map(self._total, left):
            total, exact = total + more, exact and proven
        return Cost(total / self._games(rows), exact)

    def _games(self, rows: Ints) -> int:
        return int(self._search.weights[rows].sum()) if self._search.host is None else 1

    def _total(self, rows: Ints) -> tuple[int, bool, int | None]:
        if len(rows) < 2:
            return 0, True, None
        if (key := self._search.key(rows)) not in self._found:
            self._found[key] = self._solve(rows)
        return self._found[key]

    def _solve(self, rows: Ints) -> tuple[int, bool, int]:
        search = self._search
        own = search.effort + _EFFORT_A_WORD * len(rows)
        total = search.cost(self._full, rows, NO_LIMIT, own + self._store // 2)
        self._store -= min(max(search.effort - own, 0), self._store)
        if total != PAUSED:
            return total, True, search.letter
        if search.key(rows) != self._opening:
            return search.cost(self._narrow, rows), False, search.letter
        # From the first guess, the mark is what `optimal` or `best-response` makes.
        plan = opening_plan(self.words, search.host, self._weights)
        return plan.upper, plan.lower == plan.upper, plan.letters[key_of(self.words, rows)]


class MinimaxCosts:
    """Against the minimax host, which has a search of its own."""

    def __init__(self, words: WordList) -> None:
        self.words = words

    def of(self, rows: Ints) -> Cost:
        return Cost(forced_mistakes(self.words, rows))

    def after(self, rows: Ints, letter: int) -> Cost:
        answer = worst_answer(self.words, rows, letter)
        left = families_of(self.words, rows, letter)[answer]
        return Cost((answer == 0) + forced_mistakes(self.words, left))
