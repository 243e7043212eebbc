"""The search for the fewest mistakes, set up for some words of one length and a host."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.errors import GuessGymError, quoted
from ....envs.hangman.hosts import HOSTS, Dodge, Host, LargestFamily, checked_answer
from ....envs.hangman.observation import FIRST_LETTER, PLACES
from ....envs.hangman.setup import HangmanSetup
from ....envs.hangman.word_index import families_of, family_rank
from ....envs.hangman.words import WordList
from . import kernel
from .kernel import DODGE, FAIR, LARGEST, NO_LIMIT, PAUSED, TOLD
from .positions import word_keys

# Effort counts letters and families read, some 250 million a second.
_EFFORT_BETWEEN_PAUSES = 200_000_000
_EFFORT_OF_ASKING = 15_000
_MOST_ENTRIES = 1 << 23
_COMPILED: dict[type, int] = {type(None): FAIR, LargestFamily: LARGEST, Dodge: DODGE}
_TOTAL_WEIGHT = 2**50
_WORDS_ASKED_ABOUT = 100


class Table(NamedTuple):
    """What searches have learnt that try only the `width` likeliest letters of each set."""

    entries: Array
    width: int

    @classmethod
    def empty(cls, width: int, words: int) -> Self:
        size = min(1 << (words**3).bit_length(), _MOST_ENTRIES, 1 << 11 + 2 * width)
        return cls(np.zeros(size, kernel.ENTRY), width)


def weights_of(setup: HangmanSetup, length: int, host: Host | None) -> Ints | None:
    """Of the known words of one length. None where all are alike, as they are to a cheater."""
    if setup.weights is None or host is not None:
        return None
    starts = setup.known.starts
    return integer_weights(setup.weights[starts[length] : starts[length + 1]])


def integer_weights(weights: Floats) -> Ints | None:
    """The same shares of the total to 15 decimals, so that the search's sums are exact."""
    if weights.min() == weights.max():
        return None
    shares = weights / weights.max()
    scaled: Ints = np.maximum(shares * (_TOTAL_WEIGHT // shares.sum()), weights > 0)
    return scaled.astype(np.int64)


def likely_rows(rows: Ints, weights: Ints | None) -> Ints:
    """Words that are never drawn count only once no other fits, and then they count alike."""
    return rows if weights is None or not weights[rows].any() else rows[weights[rows] > 0]


class Search:
    """For any `likely_rows` among `rows`. A fair host is None."""

    def __init__(
        self, words: WordList, rows: Ints, host: Host | None, weights: Ints | None = None
    ) -> None:
        self.words, self.host = words, host
        self.weights = np.ones(len(words), np.int64) if weights is None else weights.clip(1)
        self.keys = word_keys(words)
        self.report: Callable[[int], None] = lambda effort: None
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
        self._families = np.zeros((depth + 1) * len(ranked), kernel.FAMILY)
        roots = self._families[: len(ranked)]
        roots["number"], roots["code"] = np.arange(len(ranked)), ranked >> 40
        roots["places"] = ranked % 2**PLACES
        self._tallies = np.zeros((len(ranked) + 1, 3), np.int64)
        self._guesses = np.zeros((depth, len(words.alphabet)), kernel.GUESS)
        self._told = np.zeros((depth, FIRST_LETTER + len(words.alphabet)), np.int64)
        self._state = np.zeros(1, kernel.STATE)[0]
        self._state["host"] = _COMPILED.get(type(host), TOLD)

    @property
    def effort(self) -> int:
        """What has been spent in all."""
        return int(self._state["effort"])

    @property
    def letter(self) -> int:
        """The best guess, after a cost that was under its limit."""
        return int(self._state["code"]) - FIRST_LETTER

    def key(self, rows: Ints) -> int:
        return int(np.bitwise_xor.reduce(self.keys[rows]))

    def cost(self, table: Table, rows: Ints, limit: int = NO_LIMIT, last: float = np.inf) -> int:
        """As the kernel gives it, for two words or more; PAUSED once `effort` reaches `last`."""
        state, rows, cost = self._state, rows.copy(), PAUSED
        words = self.words.codes, self.keys, self.weights, self._members
        work = self._tallies, table.entries, rows, self._families, self._guesses, self._told
        where = 0, NO_LIMIT, 0, len(self._tallies) - 1, 0
        asked = len(rows), self.key(rows), int(self.weights[rows].sum())
        state["width"] = table.width
        last = np.floor(last)  # The kernel counts whole units, and would never reach a fraction.
        while cost == PAUSED and state["effort"] < last:
            # Pauses let Ctrl-C through.
            state["pause_at"] = min(last, state["effort"] + _EFFORT_BETWEEN_PAUSES)
            cost = kernel.search((*words, *work), state, where, *asked, limit)
            if cost == PAUSED:
                self.report(self.effort)
            if cost == PAUSED and state["host"] == TOLD:
                wanted, told = rows[state["start"] : state["end"]], self._told[state["depth"]]
                answers = self._ask(wanted)
                told[0], told[list(answers)] = self.key(wanted), list(answers.values())
                state["effort"] += _EFFORT_OF_ASKING
        return cost

    def after(self, rows: Ints, letter: int) -> tuple[int, list[Ints]]:
        """What guessing this letter costs at once, and the sets that may be left."""
        families = families_of(self.words, rows, letter)
        if self.host is None:
            missed = int(self.weights[families[0]].sum()) if 0 in families else 0
            return missed, list(families.values())
        answer = self._ask(rows)[FIRST_LETTER + letter] if len(families) > 1 else min(families)
        return int(answer == 0), [families[answer]]

    def _ask(self, rows: Ints) -> dict[int, int]:
        key = self.key(rows)
        if key not in self._answers and self.host is not None:
            self._answers[key] = answers_of(self.host, self.words, rows)
            self._state["effort"] += _EFFORT_OF_ASKING * (10 + len(rows) // 10)
        return self._answers[key]


def check_host(host: Host | None, words: WordList) -> None:
    """Raise for a host that is seen to answer at random."""
    if host is not None and host not in HOSTS.values():
        length = int(np.bincount(words.lengths).argmax())
        answers_of(host, words, np.array(words.rows_of_length(length)[:_WORDS_ASKED_ABOUT]))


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
            ranked = sorted(families.items(), key=lambda f: family_rank(len(f[1]), f[0]))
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
