"""The memory of a search over one word list, shared by everything in the process that asks."""

import math
import threading
import time
from functools import lru_cache

import numpy as np

from ...arrays import Ints
from ..observation import FIRST_LETTER, PLACES
from ..words import WordList
from . import search
from .lexicon import MASK_BITS, Lexicon, lexicon_of

_MOST_ENTRIES = 1 << 22
# Effort counts letters read. This much takes a fraction of a second.
_EFFORT_BETWEEN_PAUSES = 10_000_000


class Solver:
    def __init__(self, words: WordList) -> None:
        self.words = words
        self._lock = threading.Lock()
        self._by_length: dict[int, tuple[Lexicon, search.Notes]] = {}
        entries = min(1 << (len(words) ** 3).bit_length(), _MOST_ENTRIES)
        self._table = np.zeros(entries, search.ENTRY)
        # A frame a guess, and for each hit a frame a place to split it into families.
        depth = len(words.alphabet) + PLACES * (PLACES + 1) + 2
        self._frames = np.zeros(depth, search.FRAME)
        self._holders = np.zeros((depth, FIRST_LETTER + len(words.alphabet)), np.int64)
        self._progress = np.zeros(1, search.PROGRESS)[0]

    def winnable(
        self, fitting: Ints, mistakes: int, effort: int, deadline: float = math.inf
    ) -> bool | None:
        """Whether a perfect guesser stays within `mistakes`; None if effort or time runs out.

        `fitting` must be all the rows that fit some position, and not just any subset.
        """
        if mistakes >= min(len(fitting), len(self.words.alphabet)) - 1:
            return True
        length = int(self.words.lengths[fitting[0]])
        rows = fitting - self.words.starts[length]
        with self._lock:
            tables = *self._prepared(length), self._table, rows, self._frames, self._holders
            root, progress = self._frames[0], self._progress
            root["stage"], root["start"], root["end"] = search.NEW, 0, len(rows)
            root["limit"], root["letter"] = mistakes, 0
            progress["depth"] = progress["effort"] = 0
            while progress["depth"] >= 0:
                if progress["effort"] >= effort or time.monotonic() >= deadline:
                    return None
                pause_at = min(effort, progress["effort"] + _EFFORT_BETWEEN_PAUSES)
                search.advance(*tables, progress, pause_at)
            return bool(root["stage"] == search.WON)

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
def solver_for(words: WordList) -> Solver:
    return Solver(words)
