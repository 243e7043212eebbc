"""Perfect moves for both sides. Each depends on the position alone, never on earlier searches."""

import hashlib
import math
import threading
import time
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from itertools import count

import numpy as np

from ...arrays import Bools, Ints
from ...errors import GuessGymError
from ...progress import searching
from ..observation import FIRST_LETTER, PLACES
from ..word_index import families_of
from ..words import WordList
from . import search
from .search import MASK_BITS, Lexicon, lexicon_of

# About a minute of search for one question.
MOST_EFFORT = 5_000_000_000
_QUICK_EFFORT = 100  # For each word.
_MOST_ANSWERS_KEPT = 500_000
_MOST_ENTRIES = 1 << 22
# Effort counts letters read. This much takes a fraction of a second.
_EFFORT_BETWEEN_PAUSES = 10_000_000


class Memory:
    """What searches have learnt about one word list, shared by all in the process that ask."""

    def __init__(self, words: WordList) -> None:
        self.words = words
        self.answers: dict[tuple[bytes, int], int] = {}
        self._lock = threading.Lock()
        self._by_length: dict[int, tuple[Lexicon, search.Notes]] = {}
        entries = min(1 << (len(words) ** 3).bit_length(), _MOST_ENTRIES)
        self._table = np.zeros(entries, search.ENTRY)
        # A frame a guess, and for each hit a frame a place to split it into families.
        depth = len(words.alphabet) + PLACES * (PLACES + 1) + 2
        self._frames = np.zeros(depth, search.FRAME)
        self._holders = np.zeros((depth, FIRST_LETTER + len(words.alphabet)), np.int64)
        self._progress = np.zeros(1, search.PROGRESS)

    def winnable(
        self, fitting: Ints, mistakes: int, effort: int, deadline: float = math.inf, code: int = 0
    ) -> bool | None:
        """Whether a perfect guesser stays within `mistakes`; None if effort or time runs out.

        `fitting` must be all the rows that fit some position, and not just any subset; or, with
        the `code` of a letter, whole families of that letter, each of which is to be won.
        """
        if mistakes >= min(len(fitting), len(self.words.alphabet)) - 1:
            return True
        return self._search(fitting, mistakes, mistakes, effort, deadline, code)[0]

    def floor(self, fitting: Ints, enough: int, effort: int) -> int:
        """The mistakes, up to `enough`, that this effort shows a perfect cheater to force."""
        if enough < 1:
            return 0
        won, limit = self._search(fitting, 0, enough - 1, effort, math.inf, 0)
        return limit + (won is False)

    def _search(
        self, fitting: Ints, first: int, last: int, effort: int, deadline: float, code: int
    ) -> tuple[bool | None, int]:
        length = int(self.words.lengths[fitting[0]])
        rows = fitting - self.words.starts[length]
        with self._lock:
            tables = *self._prepared(length), self._table, rows, self._frames, self._holders
            self._frames[0] = search.NEW, 0, 0, len(rows), first, code, 0, 0, 0, 0
            stage, limit, spent = search.NEW, first, 0
            while stage < search.WON and spent < effort and time.monotonic() < deadline:
                pause_at = min(effort, spent + _EFFORT_BETWEEN_PAUSES)
                stage, limit, spent = search.advance(*tables, self._progress, spent, pause_at, last)
            return stage == search.WON if stage >= search.WON else None, limit

    def _prepared(self, length: int) -> tuple[Lexicon, search.Notes]:
        if length not in self._by_length:
            lexicon = lexicon_of(self.words, length)
            letters = len(self.words.alphabet)
            rings = letters + 1 if letters <= MASK_BITS else 0
            notes = search.Notes(
                visits=np.zeros(len(lexicon.keys), np.int64),
                tallies=np.zeros(lexicon.larger_than[0], search.TALLY),
                witnesses=np.zeros((rings, search.WITNESSES_KEPT), search.WITNESS),
                witness_counts=np.zeros(rings, np.int64),
            )
            self._by_length[length] = lexicon, notes
        return self._by_length[length]


@lru_cache(maxsize=4)
def memory_for(words: WordList) -> Memory:
    return Memory(words)


def forced_mistakes(words: WordList, fitting: Ints) -> int:
    """What a perfect cheater forces from a perfect guesser, where these rows fit."""
    with _progress(fitting):
        return next(n for n in count() if not _needs_more(words, fitting, n))


def best_guess(words: WordList, fitting: Ints, allowed: Bools) -> int | None:
    """The first allowed letter that makes the fewest mistakes in the worst case.

    `fitting` are the rows of `words` that fit all said so far. None if they hold no such letter.
    """
    holds = np.zeros((FIRST_LETTER + len(allowed), len(fitting)), np.bool_)
    holds[words.codes[fitting].T, np.arange(len(fitting))] = True
    holds = holds[FIRST_LETTER:]
    value = None
    with _progress(fitting):
        for letter in (allowed & holds.any(axis=1)).nonzero()[0].tolist():
            # No family of hits is harder than its set, so only a miss can make a letter worse.
            missed = fitting[~holds[letter]]
            if not len(missed):
                return int(letter)
            if value is None:
                value = forced_mistakes(words, fitting)
            if not _needs_more(words, missed, value - 1):
                return int(letter)
    return None


def worst_answer(words: WordList, fitting: Ints, letter: int) -> int:
    """The answer that forces the most mistakes, as a bit mask of places; 0 is a miss.

    `fitting` are the rows of `words` that fit all said so far. Ties go to the largest family,
    then the fewest places, then the smallest mask.
    """
    answers = memory_for(words).answers
    position = hashlib.sha256(fitting.tobytes()).digest(), letter
    answer = answers.get(position)
    if answer is None:
        if len(answers) >= _MOST_ANSWERS_KEPT:
            answers.clear()
        with _progress(fitting):
            answer = answers[position] = _find_worst_answer(words, fitting, letter)
    return answer


def _find_worst_answer(words: WordList, fitting: Ints, letter: int) -> int:
    families = families_of(words, fitting, letter)
    worst, *others = families
    if not others:
        return worst

    # The leader is only ever shown to keep up with its rivals. Its own value, which is usually
    # the dearest to find, is not needed, and a quick floor under it mostly settles them all.
    memory, size = memory_for(words), len(families[others[0]])
    enough = size - (others[0] != 0) - (worst == 0)
    forced = memory.floor(families[worst], enough, _QUICK_EFFORT * size) + (worst == 0)
    others = [rival for rival in others if len(families[rival]) - (rival != 0) > forced]
    if not others:
        return worst
    together = np.concatenate([families[rival] for rival in others])
    limit, effort = forced - (0 in others), _QUICK_EFFORT * len(together)
    if memory.winnable(together, limit, effort, code=FIRST_LETTER + letter):
        return worst

    def within(answer: int, effort: int) -> bool | None:
        return memory.winnable(families[answer], forced - (answer == 0), effort)

    # Either proof settles a step, and one is often far cheaper, so they take turns.
    for rival in others:
        effort = _QUICK_EFFORT * len(families[rival])
        while not (theirs := within(rival, min(effort, MOST_EFFORT))):
            ours = within(worst, min(effort, MOST_EFFORT))
            if ours is False or (ours and theirs is False):
                worst, forced = rival if ours else worst, forced + 1
            elif effort >= MOST_EFFORT:
                raise _too_hard(words, fitting)
            else:
                effort *= 4
    return worst


def _progress(fitting: Ints) -> AbstractContextManager[object]:
    """A few words take less time to search than a timer takes to start."""
    return searching(f"searching {len(fitting):,} words") if len(fitting) > 200 else nullcontext()


def _needs_more(words: WordList, fitting: Ints, mistakes: int) -> bool:
    winnable = memory_for(words).winnable(fitting, mistakes, MOST_EFFORT)
    if winnable is None:
        raise _too_hard(words, fitting)
    return not winnable


def _too_hard(words: WordList, fitting: Ints) -> GuessGymError:
    return GuessGymError(
        f"a position with {len(fitting):,} words of length {words.lengths[fitting[0]]} is too "
        "hard for exact minimax play; `guessgym solve adversarial-hangman` gives proven bounds"
    )
