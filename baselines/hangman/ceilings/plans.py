"""The best line of play that a limited search finds from a position, and a proven lower bound."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Ints
from ....envs.errors import GuessGymError, quoted
from ....envs.hangman.cache import load_value, save_value
from ....envs.hangman.hosts import Dodge, Host, LargestFamily, checked_answer
from ....envs.hangman.observation import FIRST_LETTER, PLACES
from ....envs.hangman.word_index import families_of
from ....envs.hangman.words import WordList, with_lengths
from . import search
from .search import DODGE, FAIR, LARGEST, NO_LIMIT, PAUSED, TOLD

# Effort counts letters and families read, some 250 million a second. More words get more of it.
LEAST_EFFORT, MOST_EFFORT = 600_000_000, 10_000_000_000
_EFFORT_A_WORD_FAIR, _EFFORT_A_WORD_CHEATING = 2_000_000, 5_000_000
_EFFORT_BETWEEN_PAUSES = 200_000_000
_EFFORT_OF_ASKING = 15_000
_WIDTHS = (1, 3, 5)
_MOST_ENTRIES = 1 << 23
_COMPILED: dict[type, tuple[int, str]] = {
    type(None): (FAIR, "optimal"),
    LargestFamily: (LARGEST, "best-response-largest-family"),
    Dodge: (DODGE, "best-response-dodge"),
}


class Plan(NamedTuple):
    """Mistakes are summed over the words against a fair host, and one game's against a cheater."""

    lower: int
    """No player makes fewer."""
    upper: int
    """The plan makes this many."""
    letters: dict[int, int]
    """The guess for each set of several words that it can meet, by the set's key."""


def key_of(words: WordList, rows: Ints) -> int:
    return int(np.bitwise_xor.reduce(_keys(len(words))[rows]))


@lru_cache(maxsize=32)
def _keys(count: int) -> Ints:
    return np.random.PCG64(0).random_raw(count).view(np.int64)


def plan_for(words: WordList, rows: Ints, host: Host | None) -> Plan:
    """From these rows of a list of one length, against a host, or a fair one for None."""
    kind: type = type(host)
    if kind not in _COMPILED or len(rows) < len(words):
        return _Search(words, rows, host).plan()
    return _opening_plan(words, kind)


def opening_plans(
    words: WordList, host: Host | None, report: Callable[[int, int], None] | None = None
) -> dict[int, Plan]:
    """For each length of any list. `report(done, total)` hears of progress."""
    lengths, plans = np.unique(words.lengths).tolist(), {}
    for length in lengths[::-1]:
        group = with_lengths(words, length, length)
        plans[length] = plan_for(group, np.arange(len(group)), host)
        if report:
            report(len(plans), len(lengths))
    return dict(sorted(plans.items()))


@lru_cache(maxsize=128)
def _opening_plan(words: WordList, kind: type) -> Plan:
    name, question = _COMPILED[kind][1], f"{words.digest} {words.alphabet} {MOST_EFFORT}"
    digest = hashlib.sha256(question.encode()).hexdigest()
    if stored := load_value(name, digest):
        return Plan(stored[0], stored[1], dict(stored[2]))
    plan = _Search(words, np.arange(len(words)), kind()).plan()
    save_value(name, digest, [plan.lower, plan.upper, list(plan.letters.items())])
    return plan


def answers_of(host: Host, words: WordList, rows: Ints) -> dict[int, int]:
    """The host's answer to each letter that splits these words, by the letter's code."""
    found: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    fitting = [words.words[row] for row in sorted(rows.tolist())]
    for word in fitting:
        for letter, places in _places(word):
            found[letter][places].append(word)
    answers = {}
    for letter, families in sorted(found.items()):
        if missed := [word for word in fitting if letter not in word]:
            families[0] = missed
        if len(families) > 1:
            ranked = sorted(families.items(), key=lambda f: (-len(f[1]), f[0].bit_count(), f[0]))
            answer, again = (checked_answer(host, letter, dict(ranked)) for _ in range(2))
            if answer != again:
                raise GuessGymError(
                    "best-response needs a host that always gives the same answer to the same "
                    f"question, and this one gave two answers to {quoted(letter)}"
                )
            answers[FIRST_LETTER + words.alphabet.index(letter)] = answer
    return answers


@lru_cache(maxsize=50_000)
def _places(word: str) -> list[tuple[str, int]]:
    return [(c, sum(1 << at for at, there in enumerate(word) if there == c)) for c in set(word)]


class _Step(NamedTuple):
    rows: Ints
    letter: int
    misses: int
    cost: int
    below: list[int]


class _Search:
    _table: Array

    def __init__(self, words: WordList, rows: Ints, host: Host | None) -> None:
        self._words, self._rows, self._host = words, rows, host
        each = _EFFORT_A_WORD_FAIR if host is None else _EFFORT_A_WORD_CHEATING
        # Only an opening's plan is kept on disk, and somebody may be waiting for a later one.
        most = MOST_EFFORT if len(rows) == len(words) else MOST_EFFORT / 5
        self._budget = min(max(each * len(rows), LEAST_EFFORT), most)
        self._answers: dict[int, dict[int, int]] = {}
        # Each word's families, numbered by letter and then as the hosts break ties.
        codes = words.codes[rows, : words.lengths[0]].astype(np.int64)
        ranks = np.zeros_like(codes)
        for place, column in enumerate(codes.T):
            same = codes == column[:, None]
            rank = column << 40 | same.sum(axis=1) << PLACES | same @ (1 << np.arange(len(same.T)))
            ranks[:, place] = rank * ~same[:, :place].any(axis=1)
        ranked = np.union1d(ranks[ranks > 0], np.unique(codes) << 40 | PLACES + 1 << PLACES)
        self._members = np.zeros((len(words), codes.shape[1]), np.uint32)
        self._members[rows] = np.where(ranks > 0, np.searchsorted(ranked, ranks), len(ranked))
        depth = min(len(words.alphabet), len(rows)) + 1
        self._families = np.zeros((depth + 1) * len(ranked), search.FAMILY)
        roots = self._families[: len(ranked)]
        roots["number"], roots["code"] = np.arange(len(ranked)), ranked >> 40
        roots["places"] = ranked % 2**PLACES
        self._tallies = np.zeros((len(ranked) + 1, 2), np.int64)
        self._moves = np.zeros((depth, len(words.alphabet)), search.MOVE)
        self._told = np.zeros((depth, FIRST_LETTER + len(words.alphabet)), np.int64)
        self._state = np.zeros(1, search.STATE)[0]
        self._state["host"] = _COMPILED.get(type(host), (TOLD,))[0]

    def plan(self) -> Plan:
        if len(self._rows) < 2:
            return Plan(0, 0, {})
        # Narrow searches find good lines quickly. The narrowest plays as `candidates` does.
        upper = NO_LIMIT
        for width in _WIDTHS:
            self._begin(width)
            budget = np.inf if width == 1 else self._budget / 2
            if 0 <= (cost := self._cost(self._rows, upper, budget)) < upper:
                upper, best = cost, (self._table, width)
        self._table, self._state["width"] = best
        steps: dict[int, _Step] = {}
        root = self._follow(self._rows, steps, upper + 1)
        self._begin(len(self._words.alphabet))
        lower = (self._prove_fair if self._host is None else self._prove_cheating)(steps, root)
        # Where the proof was cut short, it may have bettered some lines.
        return Plan(lower, _total(steps, root), {key: step.letter for key, step in steps.items()})

    def _prove_fair(self, steps: dict[int, _Step], root: int) -> int:
        """Solve the plan's positions, cheapest first. The rest cost no less than their families."""
        lower: dict[int, int] = {}
        for key, step in sorted(steps.items(), key=lambda item: (item[1].cost, len(item[1].rows))):
            cost = self._cost(step.rows, step.cost, self._budget)
            lower[key] = max(cost, sum(lower[below] for below in step.below))
            if 0 <= cost < step.cost:
                self._follow(step.rows, steps, cost + 1)
        return lower[root]

    def _prove_cheating(self, steps: dict[int, _Step], root: int) -> int:
        """Ask for one more mistake each time. Each question takes about three times the last."""
        lower, upper = 0, steps[root].cost
        while lower < upper and self._state["effort"] < self._budget / 3:
            cost = self._cost(self._rows, lower + 1, self._budget)
            if cost == lower:
                self._follow(self._rows, steps, cost + 1)
            if cost <= lower:
                break
            lower = cost
        return lower

    def _begin(self, width: int) -> None:
        size = min(1 << (len(self._rows) ** 3).bit_length(), _MOST_ENTRIES, 1 << 11 + 2 * width)
        self._table, self._state["width"] = np.zeros(size, search.ENTRY), width

    def _cost(self, rows: Ints, limit: int, last: float) -> int:
        """As `search` gives it; PAUSED once the effort spent in all reaches `last`."""
        state, words, rows = self._state, self._words, rows.copy()
        tables = words.codes, _keys(len(words)), self._members, self._tallies, self._table, rows
        where = 0, NO_LIMIT, 0, len(self._tallies) - 1, 0
        question = self._families, self._moves, self._told, state, where, len(rows)
        key, cost = key_of(words, rows), PAUSED
        while cost == PAUSED and state["effort"] < last:
            # Pauses let Ctrl-C through.
            state["pause_at"] = min(last, state["effort"] + _EFFORT_BETWEEN_PAUSES)
            cost = search.search(*tables, *question, key, limit)
            if cost == PAUSED and state["host"] == TOLD:
                asked, told = rows[state["start"] : state["end"]], self._told[state["depth"]]
                answers = self._ask(asked)
                told[0], told[list(answers)] = key_of(words, asked), list(answers.values())
                state["effort"] += _EFFORT_OF_ASKING
        return cost

    def _ask(self, rows: Ints) -> dict[int, int]:
        key = key_of(self._words, rows)
        if key not in self._answers and self._host is not None:
            self._answers[key] = answers_of(self._host, self._words, rows)
            self._state["effort"] += _EFFORT_OF_ASKING * (10 + len(rows) // 10)
        return self._answers[key]

    def _follow(self, rows: Ints, steps: dict[int, _Step], limit: int) -> int:
        """Note each position that the search's best guesses lead to, and give this one's key."""
        cost, key = self._cost(rows, limit, np.inf), key_of(self._words, rows)
        code = int(self._state["code"])
        families = families_of(self._words, rows, code - FIRST_LETTER)
        misses = len(families.get(0, ()))
        if self._host is not None:
            answer = self._ask(rows)[code]
            families, misses = {answer: families[answer]}, int(answer == 0)
        below = [self._follow(f, steps, cost + 1) for f in families.values() if len(f) > 1]
        steps[key] = _Step(rows, code - FIRST_LETTER, misses, cost, below)
        return key


def _total(steps: dict[int, _Step], key: int) -> int:
    return steps[key].misses + sum(_total(steps, below) for below in steps[key].below)
