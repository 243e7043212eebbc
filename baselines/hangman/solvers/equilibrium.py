"""Hangman's equilibrium for the words of one length: shipped, cached, or found now."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.hangman.words import WordList
from ....envs.progress import searching
from .duel import prove
from .graph import CHOICE, Graph
from .lengths import each_length
from .plans import opening_plan
from .records import Record

_EFFORT_A_WORD, _LEAST_EFFORT, _MOST_EFFORT = 1_000_000, 300_000_000, 10_000_000_000
_VERSION = 2


@dataclass(frozen=True)
class Solution:
    """A host and a guesser, with what each guarantees in mean mistakes."""

    words: WordList
    lower: float
    """No guesser averages fewer against `proof`."""
    upper: float
    """The guesser averages no more on any word."""
    weights: list[int]
    """By row: those of the hardest host that was found."""
    proof: list[int]
    """Those of the host with the best proof, which on short words keeps to a few of them."""
    choices: list[list[int]]
    """For each choice of the guesser's graph: 1 if it begins a set, its letter, and its odds."""

    def mistakes(self) -> Floats:
        """The guesser's expected mistakes on each word, worked out anew from its choices."""
        if len(self.words) == 1:
            return np.zeros(1)
        return self._guesser.mistakes(self._guesser.choices.copy())

    def odds(self, keys: Ints) -> Ints:
        """How often the guesser picks each letter at these sets; all 0 for one off its plan."""
        known, odds = self._odds
        rows = known.searchsorted(keys).clip(max=len(known) - 1)
        found: Ints = odds[rows] * (known[rows] == keys)[:, None]
        return found

    @cached_property
    def _odds(self) -> tuple[Ints, Array]:
        choices = self._guesser.choices
        keys, rows = np.unique(choices["key"], return_inverse=True)
        odds = np.zeros((len(keys), len(self.words.alphabet)), np.int16)
        odds[rows, choices["letter"]] = choices["played"]
        return keys, odds

    @cached_property
    def _guesser(self) -> Graph:
        choices = np.zeros(len(self.choices[0]), CHOICE)
        begins, choices["letter"], choices["played"] = self.choices
        choices["key"], choices["chance"] = np.cumsum(begins) - 1, choices["played"]
        return Graph.of(self.words, choices, numbered=True)


def mean_bounds(found: list[Solution]) -> tuple[float, float]:
    """Over several lengths, each with its share of the words."""
    sizes = [len(each.words) for each in found]
    lower, upper = np.average([(one.lower, one.upper) for one in found], 0, sizes).tolist()
    return lower, upper


def equilibria_of(words: WordList) -> list[Solution]:
    return each_length(words, equilibrium_of)


@lru_cache(maxsize=64)
def equilibrium_of(words: WordList) -> Solution:
    """For a list of one length."""
    return Solution(words, *record_of(words).get(lambda: solve(words)))


def record_of(words: WordList) -> Record:
    return Record.of("equilibrium", _VERSION, words)


def solve(words: WordList, times: int = 1) -> list[Any]:
    """A solution's fields after `words`, found with so many times the usual effort."""
    if len(words) == 1:
        return [0.0, 0.0, [1], [1], [[], [], []]]
    effort = times * min(max(_EFFORT_A_WORD * len(words), _LEAST_EFFORT), _MOST_EFFORT)
    with searching(f"the equilibrium for {words.lengths[0]} letters") as report:
        lower, proof, upper, choices, host = prove(words, effort, report)
    # On a few hundred very short words, the even draw can have the better proof.
    if upper > 1.25 * lower and len(words) < 500:
        even = opening_plan(words, None).lower / len(words)
        if even > lower:
            lower, proof = even, np.ones_like(proof)
    reached = Graph.of(words, choices).choices
    begins = np.diff(reached["key"], prepend=~reached["key"][0]) != 0
    columns = np.array([begins, reached["letter"], reached["played"]], np.int64)
    return [lower, upper, host.tolist(), proof.tolist(), columns.tolist()]
