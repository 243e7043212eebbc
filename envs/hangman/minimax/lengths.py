"""The value of the game for each word length, or proven bounds where time runs out."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from ...errors import GuessGymError, quoted, whole_number
from ...progress import searching
from ...solver_cache import load_value, save_value
from ..observation import PLACES
from ..words import WordList, with_lengths
from .solver import memory_for

_FIRST_EFFORT = 2_000_000
_EFFORT_GROWTH = 4


@dataclass(frozen=True)
class LengthValue:
    """The mistakes that a perfect cheater forces from a perfect guesser lie in this range."""

    length: int
    words: int
    lower: int
    upper: int

    @property
    def exact(self) -> bool:
        return self.lower == self.upper


def solve_lengths(
    words: WordList, lengths: Iterable[int] | None = None, seconds: float = 60
) -> list[LengthValue]:
    """Solve each length, shortest first in the result; by default all that the list has.

    All lengths get a brief look, and those still open then share `seconds`.
    """
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds >= 0:
        raise GuessGymError(f"seconds must be a number of at least 0, not {quoted(seconds)}")
    found = {length: _known_bounds(words, length) for length in _checked(words, lengths)}
    effort, deadline = _FIRST_EFFORT, math.inf
    # Rounds of growing effort, so that one hard length cannot starve the others.
    with searching("lengths solved") as report:
        while time.monotonic() < deadline and not all(value.exact for value in found.values()):
            for length in [length for length, value in found.items() if not value.exact]:
                found[length] = value = _tighten(words, found[length], effort, deadline)
                if value.exact:
                    save_value("minimax", with_lengths(words, length, length).digest, value.lower)
                report(sum(each.exact for each in found.values()), len(found))
            effort *= _EFFORT_GROWTH
            deadline = min(deadline, time.monotonic() + seconds)
    return list(found.values())


def _checked(words: WordList, lengths: Iterable[int] | None) -> list[int]:
    if lengths is None:
        return list(map(int, np.unique(words.lengths)))
    chosen = sorted({whole_number("length", length, 1, PLACES) for length in lengths})
    for length in chosen:
        if not words.rows_of_length(length):
            raise GuessGymError(f"the list has no word of length {length}")
    return chosen


def _known_bounds(words: WordList, length: int) -> LengthValue:
    group = with_lengths(words, length, length)
    value = load_value("minimax", group.digest)
    if value is not None:
        return LengthValue(length, len(group), value, value)
    # Each miss rules out a word and a letter.
    return LengthValue(length, len(group), 0, min(len(group), len(words.alphabet)) - 1)


def _tighten(words: WordList, known: LengthValue, effort: int, deadline: float) -> LengthValue:
    """Raise the lower bound until a question is too hard, then bisect for an upper bound."""
    memory = memory_for(words)
    rows = np.arange(words.starts[known.length], words.starts[known.length + 1])
    lower, upper = known.lower, known.upper
    untried, stuck = lower, False
    while untried < upper:
        mistakes = (untried + upper) // 2 if stuck else untried
        winnable = memory.winnable(rows, mistakes, effort, deadline)
        if winnable:
            upper = mistakes
            continue
        untried = mistakes + 1
        if winnable is None:
            stuck = True
        else:
            lower = mistakes + 1
    return replace(known, lower=lower, upper=upper)
