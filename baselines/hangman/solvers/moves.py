"""The costs of the moves that have been asked about at one length, kept in memory and on disk."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.hangman.hosts import Host, Minimax
from ....envs.hangman.word_index import fitting_rows, word_index
from ....envs.hangman.words import WordList
from ....envs.progress import Report, searching
from .costs import MinimaxCosts, SearchedCosts
from .lengths import is_built_in
from .plans import question_of
from .records import Record
from .search import Goal
from .state import UNLIMITED

_BEST = -1  # In place of a letter.
_KNOWN = np.dtype([("cost", "f8"), ("exact", "?"), ("letter", "i8")])
_LIVES_KEY, _LETTER_KEY = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D  # Random bits.
_VERSION = 1
_MOST_SAVED = 50_000
# A file is written whole, so only once it has grown by enough moves, or by enough search.
_MOVES_WORTH_SAVING, _GROWTH_WORTH_SAVING = 50, 0.02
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
        columns: list[Array] = [column[rows] for column in self]
        return Positions(*columns)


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
        self._known: dict[int, tuple[float, bool, int]] = {}
        if self._record and (stored := self._record.load()):
            keys, *columns = stored
            self._known.update(zip(keys, zip(*columns, strict=True), strict=True))
        self._saved_count, self._saved_effort = len(self._known), 0
        self._has_new_estimate = False

    def table(self, positions: Positions) -> tuple[Floats, Bools]:
        """The costs of each position's best move and asked ones, and whether they are all exact.

        Other moves are left at infinity. Each position has several words.
        """
        everyone, lives = np.arange(len(positions.keys)), positions.lives
        guessing, letters = (positions.asked & positions.hidden).nonzero()
        wasted = positions.asked & ~positions.hidden
        # A wasted turn leaves the same words with a life fewer, unless that was the last.
        wasting = np.flatnonzero(wasted.any(axis=1) & (lives > 1))
        fewer = np.where(lives < UNLIMITED, lives - 1, lives)
        rows = np.concatenate([everyone, wasting, guessing])
        found = self._look_up(
            positions.of(rows)._replace(lives=np.r_[lives, fewer[wasting], lives[guessing]]),
            np.r_[np.full(len(everyone) + len(wasting), _BEST), letters],
        )
        best, later, guesses = np.split(found, [len(everyone), len(everyone) + len(wasting)])

        wasting_costs = np.ones(len(everyone))
        wasting_costs[wasting] = later["cost"] + (not self._for_wins)
        costs = np.where(wasted, wasting_costs[:, None], np.inf)
        costs[guessing, letters] = guesses["cost"]
        costs[everyone, best["letter"]] = best["cost"]
        return costs, ~np.isin(everyone, rows[~found["exact"]])

    def _look_up(self, positions: Positions, letters: Ints) -> Array:
        """What is known of one move in each position, after a search for those that are new."""
        keys = (positions.keys ^ positions.lives * _LIVES_KEY ^ letters * _LETTER_KEY).tolist()
        new = {key: nth for nth, key in enumerate(keys) if key not in self._known}
        with searching("valuing moves") as report:
            for done, (key, nth) in enumerate(new.items()):
                begun = self._costs.effort
                self._costs.pulse = partial(self._report, report, done, len(new), begun)
                self._costs.pulse()
                observation, lives = positions.observations[nth], int(positions.lives[nth])
                self._known[key] = self._search(observation, lives, int(letters[nth]))
        self._save()
        return np.array([self._known[key] for key in keys], _KNOWN)

    def _report(self, report: Report, done: int, total: int, begun: int) -> None:
        """In hundredths of a move. The one that was `begun` at that effort counts in part."""
        spent = self._costs.effort - begun
        report(100 * done + 100 * spent // (spent + _EFFORT_TO_HALFWAY), 100 * total)

    def _search(self, observation: Array, lives: int, letter: int) -> tuple[float, bool, int]:
        costs = self._costs
        rows = fitting_rows(word_index(costs.words), observation)
        found = costs.best(rows, lives) if letter == _BEST else costs.after(rows, lives, letter)
        cost, exact, best = found
        if self._cheats and self._for_wins:
            # A cheater's costs are mistakes, and any line that was found to win does win.
            cost, exact = float(cost >= lives), exact or cost < lives
        self._has_new_estimate |= not exact
        return cost, exact, letter if best is None else best

    def _save(self) -> None:
        """Only where that spares a later run some time. The newest moves are kept."""
        new = len(self._known) - self._saved_count
        many = new > _MOVES_WORTH_SAVING + _GROWTH_WORTH_SAVING * self._saved_count
        costly = self._costs.effort - self._saved_effort > _EFFORT_WORTH_SAVING
        # An estimate may have been quick here, but a later run would spend its limit of work on it.
        if self._record and (many or costly or self._has_new_estimate):
            keys = list(self._known)[-_MOST_SAVED:]
            self._record.save([keys, *zip(*(self._known[key] for key in keys), strict=True)])
            self._saved_count, self._saved_effort = len(self._known), self._costs.effort
            self._has_new_estimate = False
