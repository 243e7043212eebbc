"""The search for the least cost, set up for some words of one length and a host."""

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
from .positions import word_keys
from .state import (
    CONTROL,
    DODGE,
    ENTRY,
    FAIR,
    FAMILY,
    GUESS,
    LARGEST,
    NO_LIMIT,
    NODE,
    PAUSED,
    TALLY,
    TOLD,
    TRIAL,
    UNLIMITED,
    State,
    key_with,
    lives_that_count,
)

# Effort counts letters and families read, some 250 million a second.
_EFFORT_BETWEEN_PAUSES = 200_000_000
_EFFORT_OF_ASKING = 15_000
_MOST_ENTRIES = 1 << 23
_COMPILED: dict[type, int] = {type(None): FAIR, LargestFamily: LARGEST, Dodge: DODGE}
_TOTAL_WEIGHT = 2**50
_WORDS_ASKED_ABOUT = 100
_CODE_SHIFT = 40


class Table(NamedTuple):
    """What searches have learnt that try only the `width` likeliest letters of each set."""

    entries: Array
    width: int

    @classmethod
    def empty(cls, width: int, words: int) -> Self:
        size = min(1 << (words**3).bit_length(), _MOST_ENTRIES, 1 << 11 + 2 * width)
        return cls(np.zeros(size, ENTRY), width)

    def doubled(self) -> Self:
        """Each entry is kept in the half where its key is now looked for."""
        size = len(self.entries)
        entries = np.zeros(2 * size, ENTRY)
        entries.put(np.arange(size) + (self.entries["key"] & size), self.entries)
        return self._replace(entries=entries)


class Goal(NamedTuple):
    """What a guesser plays for: the fewest mistakes within its lives, or the most wins."""

    lives: int = UNLIMITED
    for_wins: bool = False

    @classmethod
    def of(cls, setup: HangmanSetup) -> Self:
        if setup.reward == "win":
            return cls(setup.lives, for_wins=True)
        return cls(setup.lives if setup.lives < setup.action_count else UNLIMITED)

    def with_lives(self, left: int) -> Self:
        """Later in a game, which may be over. Played out, a repeated letter takes no life away."""
        return self if self.lives == UNLIMITED else self._replace(lives=max(left, 1))


PLAYED_OUT = Goal()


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
    """For any `likely_rows` among `rows`. A fair host is None.

    A cost is the weight of the mistakes, or `for_wins` that of the words lost. Against a cheater
    it is one game's mistakes, played out.
    """

    def __init__(
        self,
        words: WordList,
        rows: Ints,
        host: Host | None,
        weights: Ints | None = None,
        for_wins: bool = False,
    ) -> None:
        self.words, self.host, self.for_wins = words, host, for_wins
        self.weights = np.ones(len(words), np.int64) if weights is None else weights.clip(1)
        self.keys = word_keys(words)
        self.report: Callable[[int], None] = lambda effort: None
        self._answers: dict[int, dict[int, int]] = {}
        self._state = _new_state(words, rows, self.weights)
        self._control, self._root = self._state.control[0], self._state.nodes[0]
        self._control["host"] = _COMPILED.get(type(host), TOLD)
        self._control["for_wins"] = for_wins

    @property
    def effort(self) -> int:
        """What has been spent in all."""
        return int(self._control["effort"])

    @property
    def letter(self) -> int:
        """The best guess, after a cost that was under its limit; negative if none was found."""
        return int(self._root["best"]) - FIRST_LETTER

    def key(self, rows: Ints, lives: int = UNLIMITED) -> int:
        return position_key(self.keys, rows, lives, self.for_wins)

    def cost(
        self,
        table: Table,
        rows: Ints,
        limit: int = NO_LIMIT,
        last: float = np.inf,
        lives: int = UNLIMITED,
    ) -> int:
        """As the kernel gives it, for two words or more; PAUSED once `effort` reaches `last`."""
        state = self._state._replace(table=table.entries, rows=rows.copy())
        control, root = self._control, self._root
        root["size"], root["key"] = len(rows), self.key(rows)
        root["weight"] = self.weights[rows].sum()
        root["lives"] = lives_that_count(len(rows), lives, self.for_wins)
        control["width"] = table.width
        # The kernel counts whole units, and would never reach a fraction.
        while self.effort + 1 <= last:
            root["limit"] = limit
            # Pauses let Ctrl-C through.
            control["pause_at"] = min(last, self.effort + _EFFORT_BETWEEN_PAUSES)
            if (cost := kernel.search(state, 0)) != PAUSED:
                return cost
            self.report(self.effort)
            if control["host"] == TOLD:
                self._tell_answers(state)
        return PAUSED

    def after(
        self, rows: Ints, letter: int, lives: int = UNLIMITED
    ) -> tuple[int, list[tuple[Ints, int]]]:
        """What guessing this letter costs at once, and the sets and lives that may be left."""
        families = families_of(self.words, rows, letter)
        if self.host is not None:
            answer = self._ask(rows)[FIRST_LETTER + letter] if len(families) > 1 else min(families)
            families, cost = {answer: families[answer]}, int(answer == 0)
        elif 0 in families and (lives == 1 or not self.for_wins):
            cost = int(self.weights[families[0]].sum())
        else:
            cost = 0
        left = [(family, lives - (answer == 0)) for answer, family in families.items()]
        return cost, left

    def _tell_answers(self, state: State) -> None:
        """Give the kernel the host's answers at the node where it paused."""
        depth = self._control["paused_depth"]
        node = state.nodes[depth]
        answers = self._ask(state.rows[node["start"] : node["start"] + node["size"]])
        state.answers[depth, 0] = node["key"]
        state.answers[depth, list(answers)] = list(answers.values())
        self._control["effort"] += _EFFORT_OF_ASKING

    def _ask(self, rows: Ints) -> dict[int, int]:
        key = self.key(rows)
        if key not in self._answers and self.host is not None:
            self._answers[key] = answers_of(self.host, self.words, rows)
            self._control["effort"] += _EFFORT_OF_ASKING * (10 + len(rows) // 10)
        return self._answers[key]


def _new_state(words: WordList, rows: Ints, weights: Ints) -> State:
    ranked, members = _number_families(words, rows)
    letters = len(words.alphabet)
    # A step down is a guess, or a life taken away.
    depth = 2 * min(letters, len(rows)) + 1
    families = np.zeros((depth + 1) * len(ranked), FAMILY)
    roots = families[: len(ranked)]
    roots["number"] = np.arange(len(ranked))
    roots["code"] = ranked >> _CODE_SHIFT
    roots["places"] = ranked % 2**PLACES
    nodes = np.zeros(depth, NODE)
    nodes["depth"] = np.arange(depth)
    nodes[0]["end"], nodes[0]["first"] = NO_LIMIT, len(ranked)
    return State(
        codes=words.codes,
        keys=word_keys(words),
        weights=weights,
        members=members,
        table=np.zeros(2, ENTRY),
        rows=rows,
        tallies=np.zeros(len(ranked) + 1, TALLY),
        families=families,
        nodes=nodes,
        trials=np.zeros(depth, TRIAL),
        guesses=np.zeros((depth, letters), GUESS),
        order=np.zeros((depth, letters), np.int64),
        holders=np.zeros((depth, FIRST_LETTER + letters), np.int64),
        answers=np.zeros((depth, FIRST_LETTER + letters), np.int64),
        control=np.zeros(1, CONTROL),
    )


def _number_families(words: WordList, rows: Ints) -> tuple[Ints, Array]:
    """All families, by letter and then as the hosts break ties; and each word's numbers in that.

    A family is its letter's code, its number of places and those places, packed into one number.
    A letter's repeats have a number past the last.
    """
    codes = words.codes[rows, : words.lengths[0]].astype(np.int64)
    bits = 1 << np.arange(codes.shape[1])
    packed = np.zeros_like(codes)
    for place, column in enumerate(codes.T):
        same = codes == column[:, None]
        family = column << _CODE_SHIFT | same.sum(axis=1) << PLACES | same @ bits
        packed[:, place] = np.where(same[:, :place].any(axis=1), 0, family)
    misses = np.unique(codes) << _CODE_SHIFT | (PLACES + 1) << PLACES
    ranked = np.union1d(packed[packed > 0], misses)
    members = np.zeros((len(words), codes.shape[1]), np.uint32)
    members[rows] = np.where(packed > 0, np.searchsorted(ranked, packed), len(ranked))
    return ranked, members


def position_key(keys: Ints, rows: Ints, lives: int, for_wins: bool) -> int:
    """Of a set of words with some lives, where `keys` are the words' own."""
    key = int(np.bitwise_xor.reduce(keys[rows]))
    return key_with(key, lives_that_count(len(rows), lives, for_wins))


def is_compiled(host: Host | None) -> bool:
    """Whether the kernel knows how this host answers."""
    return type(host) in _COMPILED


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
