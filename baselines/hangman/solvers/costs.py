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

_OWN_EFFORT = 200_000


class Cost(NamedTuple):
    """One game's expected mistakes."""

    mistakes: float
    exact: bool = True
    letter: int | None = None
    """The best guess, where the search tells it."""


def tables_for(words: WordList) -> list[Table]:
    """A full one and two narrow ones, for all the lengths of a list to share."""
    return [Table.empty(width, len(words)) for width in (len(words.alphabet), 2, 1)]


class SearchedCosts:
    """Each set gets the widest search that it can afford.

    It has a little effort of its own, and may use half of what is left in each width's store.
    """

    def __init__(
        self, words: WordList, host: Host | None, weights: Ints | None, tables: list[Table]
    ) -> None:
        self.words, self._weights, self._tables = words, weights, tables
        everything = np.arange(len(words))
        self._search = Search(words, everything, host, weights)
        self._opening = self._search.key(likely_rows(everything, weights))
        self._stores = [share * effort_for(len(words), host) for share in (2, 0.25, np.inf)]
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
        search, own = self._search, self._search.effort + _OWN_EFFORT
        for at, table in enumerate(self._tables):
            paid_from = max(own, search.effort)
            total = search.cost(table, rows, NO_LIMIT, paid_from + self._stores[at] / 2)
            self._stores[at] = max(self._stores[at] - max(search.effort - paid_from, 0), 0)
            if total != PAUSED:
                break
        if at == 0 or search.key(rows) != self._opening:
            return total, at == 0, search.letter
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
