"""The costs of the moves that have been asked about at one length, kept in memory and on disk."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.hangman.hosts import Host, Minimax
from ....envs.hangman.word_index import fitting_rows, word_index
from ....envs.hangman.words import WordList
from ....envs.progress import Report, searching
from .costs import Cost, MinimaxCosts, SearchedCosts
from .lengths import is_built_in
from .plans import question_of
from .records import Record
from .search import Goal
from .state import UNLIMITED

_BEST = -1  # In place of a letter.
_VERSION = 1
_MOST_SAVED = 50_000
# A file is written whole, so only once it has grown by enough moves, or by enough search.
_MOVES_WORTH_SAVING, _GROWTH_WORTH_SAVING = 100, 0.1
_EFFORT_WORTH_SAVING = 50_000_000
_EFFORT_TO_HALFWAY = 2_000_000_000


class Positions(NamedTuple):
    """A row a position."""

    observations: Array
    keys: Ints
    """Of the words that fit."""
    lives: Ints
    hidden: Bools
    """The letters that some of those words hide. Any other move wastes a turn."""
    asked: Bools

    def of(self, rows: Ints) -> "Positions":
        return Positions(*(column[rows] for column in self))

    def distinct(self) -> tuple["Positions", Ints]:
        """One of each kind, and each one's number among those."""
        cells = np.c_[self.observations, self.asked]
        whole = np.ascontiguousarray(cells).view(f"V{cells.shape[1] * cells.itemsize}").ravel()
        _, firsts, numbers = np.unique(whole, return_index=True, return_inverse=True)
        return self.of(firsts), numbers


class _Position(NamedTuple):
    observation: Array
    key: int
    lives: int


class MoveCosts:
    """A cost is one game's expected mistakes, or for wins its chance of being lost."""

    def __init__(
        self, words: WordList, host: Host | None, weights: Ints | None, goal: Goal
    ) -> None:
        perfect = type(host) is Minimax
        self._costs = MinimaxCosts(words) if perfect else SearchedCosts(words, host, weights, goal)
        self._cheats, self._for_wins = host is not None, goal.for_wins
        # A user's host has no name to be filed under.
        question = question_of(words, host, weights, goal)
        self._record = Record.of("values", _VERSION, words, question) if is_built_in(host) else None
        stored = self._record.load() if self._record else None
        self._known = {tuple(row[:3]): Cost(*row[3:]) for row in stored or []}
        self._saved_count, self._saved_effort = len(self._known), 0
        self._has_new_estimate = False

    def table(self, positions: Positions) -> tuple[Floats, Bools]:
        """The costs of each position's best move and asked ones, and whether they are all exact.

        Other moves are left at infinity. Each position has several words.
        """
        distinct, numbers = positions.distinct()
        costs = np.full(distinct.asked.shape, np.inf)
        exact = np.ones(len(costs), np.bool_)
        listed = map(
            _Position, distinct.observations, distinct.keys.tolist(), distinct.lives.tolist()
        )
        with searching("valuing moves") as report:
            for nth, position in enumerate(listed):
                begun = self._costs.effort
                self._costs.pulse = partial(self._report, report, nth, len(costs), begun)
                self._costs.pulse()
                moves = self._moves(position, distinct.asked[nth], distinct.hidden[nth])
                for letter, cost in moves.items():
                    costs[nth, letter] = cost.mean
                exact[nth] = all(cost.exact for cost in moves.values())
        self._save()
        return costs[numbers], exact[numbers]

    def _report(self, report: Report, done: int, total: int, begun: int) -> None:
        """In hundredths of a position. The one that was `begun` at that effort counts in part."""
        spent = self._costs.effort - begun
        report(100 * done + 100 * spent // (spent + _EFFORT_TO_HALFWAY), 100 * total)

    def _moves(self, position: _Position, asked: Bools, hidden: Bools) -> dict[Any, Cost]:
        best = self._cost(position, _BEST)
        moves = {best.letter: best}
        for letter in asked.nonzero()[0].tolist():
            if not hidden[letter]:
                moves[letter] = self._cost_of_wasting(position)
            elif letter != best.letter:
                moves[letter] = self._cost(position, letter)
        return moves

    def _cost_of_wasting(self, position: _Position) -> Cost:
        if position.lives == 1:
            return Cost(1.0)
        if position.lives < UNLIMITED:
            position = position._replace(lives=position.lives - 1)
        later = self._cost(position, _BEST)
        return later if self._for_wins else Cost(1 + later.mean, later.exact)

    def _cost(self, position: _Position, letter: int) -> Cost:
        move = position.key, position.lives, letter
        if move not in self._known:
            self._known[move] = self._search(position, letter)
            self._has_new_estimate |= not self._known[move].exact
        return self._known[move]

    def _search(self, position: _Position, letter: int) -> Cost:
        costs, lives = self._costs, position.lives
        rows = fitting_rows(word_index(costs.words), position.observation)
        cost = costs.best(rows, lives) if letter == _BEST else costs.after(rows, lives, letter)
        if self._cheats and self._for_wins:
            # A cheater's costs are mistakes, and any line that was found to win does win.
            lost = cost.mean >= lives
            return Cost(float(lost), cost.exact or not lost, cost.letter)
        return cost

    def _save(self) -> None:
        """Only where that spares a later run some time. The newest moves are kept."""
        new = len(self._known) - self._saved_count
        many = new > _MOVES_WORTH_SAVING + _GROWTH_WORTH_SAVING * self._saved_count
        costly = self._costs.effort - self._saved_effort > _EFFORT_WORTH_SAVING
        # An estimate may have been quick here, but a later run would spend its limit of work on it.
        if self._record and (many or costly or self._has_new_estimate):
            newest = list(self._known.items())[-_MOST_SAVED:]
            self._record.save([[*move, *cost] for move, cost in newest])
            self._saved_count, self._saved_effort = len(self._known), self._costs.effort
            self._has_new_estimate = False
