"""Perfect moves for both sides. Each depends on the position alone, never on earlier searches."""

import hashlib
from functools import lru_cache
from itertools import count

import numpy as np

from ...arrays import Bools, Ints
from ...errors import GuessGymError
from ..observation import FIRST_LETTER, PLACES
from ..words import WordList
from .solver import solver_for

# About a minute of search for one question.
MOST_EFFORT = 5_000_000_000
_MOST_ANSWERS_KEPT = 500_000
_PLACE_BITS = 1 << np.arange(PLACES)


def best_guess(words: WordList, fitting: Ints, allowed: Bools) -> int | None:
    """The first allowed letter that makes the fewest mistakes in the worst case.

    `fitting` are the rows of `words` that fit all said so far. None if they hold no such letter.
    """
    holds = np.zeros((FIRST_LETTER + len(allowed), len(fitting)), np.bool_)
    holds[words.codes[fitting].T, np.arange(len(fitting))] = True
    holds = holds[FIRST_LETTER:]
    value = None
    for letter in (allowed & holds.any(axis=1)).nonzero()[0].tolist():
        # No family of hits is harder than the whole set, so only a miss can make a letter worse.
        missed = fitting[~holds[letter]]
        if not len(missed):
            return int(letter)
        if value is None:
            value = next(n for n in count() if not _needs_more(words, fitting, n))
        if not _needs_more(words, missed, value - 1):
            return int(letter)
    return None


def worst_answer(words: WordList, fitting: Ints, letter: int) -> int:
    """The answer that forces the most mistakes, as a bit mask of places; 0 is a miss.

    `fitting` are the rows of `words` that fit all said so far. Ties go to the largest family,
    then the fewest places, then the smallest mask.
    """
    answers = _answers_given(words)
    position = hashlib.sha256(fitting.tobytes()).digest(), letter
    answer = answers.get(position)
    if answer is None:
        if len(answers) >= _MOST_ANSWERS_KEPT:
            answers.clear()
        answer = answers[position] = _find_worst_answer(words, fitting, letter)
    return answer


@lru_cache(maxsize=4)
def _answers_given(words: WordList) -> dict[tuple[bytes, int], int]:
    return {}


def _find_worst_answer(words: WordList, fitting: Ints, letter: int) -> int:
    shown = (words.codes[fitting] == FIRST_LETTER + letter) @ _PLACE_BITS
    order = shown.argsort()
    answers, starts = np.unique(shown[order], return_index=True)
    families: dict[int, Ints] = dict(
        zip(answers.tolist(), np.split(fitting[order], starts[1:]), strict=True)
    )
    worst, *others = sorted(families, key=lambda a: (-len(families[a]), a.bit_count(), a))

    def forces_more(answer: int, mistakes: int) -> bool:
        return _needs_more(words, families[answer], mistakes - (answer == 0))

    # The leader is only ever shown to keep up with its rivals. Its own value, which is usually
    # the dearest to find, is not needed.
    forced = 0
    for rival in others:
        while forces_more(rival, forced):
            if not forces_more(worst, forced):
                worst = rival
            forced += 1
    return worst


def _needs_more(words: WordList, fitting: Ints, mistakes: int) -> bool:
    winnable = solver_for(words).winnable(fitting, mistakes, MOST_EFFORT)
    if winnable is None:
        raise GuessGymError(
            f"a position with {len(fitting):,} words of length {words.lengths[fitting[0]]} is too "
            "hard for exact minimax play; `guessgym solve adversarial-hangman` gives proven bounds"
        )
    return not winnable
