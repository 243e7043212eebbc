"""The best line of play that a limited search finds from a position, and a proven lower bound."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ....envs.arrays import Ints
from ....envs.hangman.hosts import Host
from ....envs.hangman.words import WordList
from ....envs.progress import searching
from .records import Record
from .search import PLAYED_OUT, Goal, Search, Table, is_compiled, likely_rows
from .state import NO_LIMIT, PAUSED, UNLIMITED

# More words get more effort.
LEAST_EFFORT, MOST_EFFORT = 600_000_000, 10_000_000_000
_EFFORT_A_WORD_FAIR, _EFFORT_A_WORD_CHEATING = 2_000_000, 5_000_000
_EFFORT_A_WORD_WITH_LIVES = 5_000_000
_WIDTHS = (1, 3, 5)
_RISES = 20
_VERSION = 2


class GuessPlan(NamedTuple):
    """Its costs are as `Search` counts them."""

    lower: int
    """No player's is less."""
    upper: int
    """The plan's own."""
    letters: dict[int, int]
    """The guess for each position of several words that it can meet, by the position's key."""
    given_up: list[int]
    """The rows of the words on which it runs out of lives."""

    @property
    def proven(self) -> bool:
        return self.lower == self.upper

    def stored(self) -> list[Any]:
        return [self.lower, self.upper, [*self.letters], [*self.letters.values()], self.given_up]

    @classmethod
    def restored(cls, stored: list[Any]) -> "GuessPlan":
        lower, upper, keys, letters, given_up = stored
        return cls(lower, upper, dict(zip(keys, letters, strict=True)), given_up)


def effort_for(count: int, host: Host | None, goal: Goal) -> int:
    """The limit on a search from the first guess over so many words."""
    if host is not None:
        each = _EFFORT_A_WORD_CHEATING
    else:
        each = _EFFORT_A_WORD_FAIR if goal.lives == UNLIMITED else _EFFORT_A_WORD_WITH_LIVES
    return min(max(each * count, LEAST_EFFORT), MOST_EFFORT)


def plan_for(
    words: WordList, rows: Ints, host: Host | None, weights: Ints | None, goal: Goal
) -> GuessPlan:
    """From these `likely_rows` of a list of one length, with the goal's lives left."""
    # Only an opening's plan is kept on disk, and somebody may be waiting for a later one.
    effort = min(effort_for(len(rows), host, goal), MOST_EFFORT // 5)
    search = Search(words, rows, host, weights, goal.for_wins)
    return _Planner(search, rows, goal.lives, effort).plan()


def opening_plan(
    words: WordList, host: Host | None, weights: Ints | None = None, goal: Goal = PLAYED_OUT
) -> GuessPlan:
    """From the first guess at a list of one length. A fair host is None.

    Against a cheater, one plan is best whatever the lives and reward, so leave the goal out.
    """
    if not is_compiled(host):
        return solve_opening(words, host, weights, goal)
    kind: type = type(host)
    return _kept_opening(words, kind, b"" if weights is None else weights.tobytes(), goal)


@lru_cache(maxsize=128)
def _kept_opening(words: WordList, kind: type, packed_weights: bytes, goal: Goal) -> GuessPlan:
    host = kind()
    weights = np.frombuffer(packed_weights, np.int64) if packed_weights else None
    record = record_of(words, host, weights, goal)
    return GuessPlan.restored(
        record.get(lambda: solve_opening(words, host, weights, goal).stored())
    )


def kept_plan(words: WordList, weights: Ints | None, goal: Goal) -> GuessPlan | None:
    """The opening's against a fair host, if it is shipped or cached."""
    stored = record_of(words, None, weights, goal).load()
    return None if stored is None else GuessPlan.restored(stored)


def record_of(words: WordList, host: Host | None, weights: Ints | None, goal: Goal) -> Record:
    return Record.of("plan", _VERSION, words, question_of(words, host, weights, goal))


def question_of(words: WordList, host: Host | None, weights: Ints | None, goal: Goal) -> bytes:
    """All but the words that a search's result depends on, for a built-in host."""
    effort = effort_for(len(words), host, goal)
    question = f" {type(host).__name__} {goal.lives} {goal.for_wins} {effort} ".encode()
    return question if weights is None else question + weights.tobytes()


def solve_opening(
    words: WordList, host: Host | None, weights: Ints | None, goal: Goal
) -> GuessPlan:
    """Search for the opening's plan, whatever is kept."""
    rows = likely_rows(np.arange(len(words)), weights)
    search = Search(words, rows, host, weights, goal.for_wins)
    return _Planner(search, rows, goal.lives, effort_for(len(rows), host, goal)).plan()


class _Step(NamedTuple):
    """A position of a plan."""

    rows: Ints
    lives: int
    letter: int
    at_once: int
    """What the letter costs at once."""
    cost: int
    below: list[int]
    """The keys of the positions that it leads to."""
    lost: list[int]
    """The rows of the words on which it takes the last life."""


class _Planner:
    def __init__(self, search: Search, rows: Ints, lives: int, effort: int) -> None:
        self._search, self._rows, self._lives, self._budget = search, rows, lives, effort
        self._steps: dict[int, _Step] = {}

    def plan(self) -> GuessPlan:
        search, rows = self._search, self._rows
        if len(rows) < 2:
            return GuessPlan(0, 0, {}, [])
        with searching(f"searching {len(rows):,} words, % of the limit") as report:
            search.report = lambda spent: report(min(100 * spent // self._budget, 100), 100)
            root = self._draft()
            prove = self._prove_fair if search.host is None else self._prove_cheating
            lower = prove(Table.empty(len(search.words.alphabet), len(rows)), root)
        # Where the proof was cut short, it may have bettered some lines.
        steps = self._reached(root)
        return GuessPlan(
            lower=lower,
            upper=sum(step.at_once for step in steps.values()),
            letters={key: step.letter for key, step in steps.items()},
            given_up=sorted(row for step in steps.values() for row in step.lost),
        )

    def _draft(self) -> int:
        """Narrow searches find good lines quickly. The narrowest plays as `candidates` does."""
        upper = NO_LIMIT
        for width in _WIDTHS:
            table = Table.empty(width, len(self._rows))
            budget = np.inf if width == 1 else self._budget / 2
            cost = self._search.cost(table, self._rows, upper, budget, self._lives)
            if cost != PAUSED and cost < upper:
                upper, best = cost, table
        return self._follow(best, self._rows, self._lives, upper)

    def _prove_fair(self, table: Table, root: int) -> int:
        """Solve the plan's positions, cheapest first. The rest cost no less than their families."""
        search, drafted = self._search, dict(self._steps)
        lower: dict[int, int] = {}
        for key, step in sorted(drafted.items(), key=lambda s: (s[1].cost, len(s[1].rows))):
            cost = search.cost(table, step.rows, step.cost, self._budget, step.lives)
            below = step.below
            if search.for_wins:  # The miss would lose fewer words with the lives that are here.
                below = [family for family in below if drafted[family].lives == step.lives]
            lower[key] = max(cost, sum(lower[family] for family in below))
            if cost != PAUSED and cost < step.cost:
                self._follow(table, step.rows, step.lives, cost)
        if search.for_wins and cost == PAUSED:
            return self._raise_bound(table, lower[root], self._steps[root].cost)
        return lower[root]

    def _raise_bound(self, table: Table, lower: int, upper: int) -> int:
        """Ask whether ever more words are lost, for half as much effort again."""
        search = self._search
        while lower < upper:
            limit = min(lower + upper // _RISES + 1, upper)
            cost = search.cost(table, self._rows, limit, 1.5 * self._budget, self._lives)
            if cost == PAUSED:
                break
            if cost < limit:
                self._follow(table, self._rows, self._lives, cost)
                return cost
            lower = cost
        return lower

    def _prove_cheating(self, table: Table, root: int) -> int:
        """Ask for one more mistake each time. Each question takes about three times the last."""
        lower, upper = 0, self._steps[root].cost
        while lower < upper and self._search.effort < self._budget / 3:
            cost = self._search.cost(table, self._rows, lower + 1, self._budget)
            if cost == lower:
                self._follow(table, self._rows, UNLIMITED, cost)
            if cost <= lower:
                break
            lower = cost
        return lower

    def _follow(self, table: Table, rows: Ints, lives: int, most: int) -> int:
        """Note each position that the search's best guesses lead to, and give this one's key."""
        search = self._search
        cost = search.cost(table, rows, most + 1, lives=lives)
        if search.letter < 0:  # A narrow search can miss a line that the table has since forgotten.
            cost = search.cost(table, rows, lives=lives)
        letter = search.letter
        at_once, left = search.after(rows, letter, lives)
        lost = [row for family, after in left if not after for row in family.tolist()]
        going_on = [(family, after) for family, after in left if after and len(family) > 1]
        below = [self._follow(table, family, after, cost) for family, after in going_on]
        key = search.key(rows, lives)
        self._steps[key] = _Step(rows, lives, letter, at_once, cost, below, lost)
        return key

    def _reached(self, key: int) -> dict[int, _Step]:
        steps = {key: self._steps[key]}
        for below in self._steps[key].below:
            steps |= self._reached(below)
        return steps
