"""A word list in the form that the kernels read, and its splits."""

import hashlib
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..arrays import Array, Codes, Ints, frozen
from .observation import FIRST_LETTER, PAST_END, PLACES

# A letter's code must fit in a byte.
MOST_LETTERS = 250


class WordList:
    """Distinct clean words over an alphabet, ordered by length and then by code point.

    It never changes, so environments, their copies and agents all share one.
    """

    def __init__(self, words: Iterable[str], alphabet: str) -> None:
        self.words = tuple(sorted(sorted(words), key=len))
        self.alphabet = alphabet

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the sorted words, one a line."""
        return hashlib.sha256(("\n".join(sorted(self.words)) + "\n").encode()).hexdigest()

    @cached_property
    def lengths(self) -> Ints:
        return frozen(np.fromiter(map(len, self.words), np.int64, len(self.words)))

    @cached_property
    def codes(self) -> Codes:
        """A row of 32 places a word, coded as in an observation of the finished game."""
        return frozen(encode(self.words, self.alphabet))

    @cached_property
    def starts(self) -> Ints:
        """Words of length n are the rows from `starts[n]` up to `starts[n + 1]`."""
        return frozen(np.searchsorted(self.lengths, np.arange(PLACES + 2)))

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows_of_length(self, length: int) -> range:
        return range(self.starts[length], self.starts[length + 1])

    def __len__(self) -> int:
        return len(self.words)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WordList):
            return NotImplemented
        return (self.digest, self.alphabet) == (other.digest, other.alphabet)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<WordList of {len(self):,} words, {self.digest[:12]}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "WordList":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, ("\n".join(self.words), self.alphabet)


@lru_cache(maxsize=16)
def _unpickle(lines: str, alphabet: str) -> WordList:
    return WordList(lines.split(), alphabet)


def encode(words: Iterable[str], alphabet: str) -> Codes:
    """Code words that are known to be over the alphabet and at most 32 letters long."""
    table = {ord(letter): FIRST_LETTER + index for index, letter in enumerate(alphabet)}
    text = "".join(word.ljust(PLACES, chr(PAST_END)) for word in words).translate(table)
    return np.frombuffer(bytearray(text, "latin-1"), np.uint8).reshape(-1, PLACES)


def decode(codes: Array, alphabet: str) -> str:
    """The text of 32 places, with an underscore for a blank."""
    symbols = ("", "_", *alphabet)
    return "".join([symbols[code] for code in codes.tolist()])


def split_order(words: WordList, seed: int | str) -> list[str]:
    return sorted(words.words, key=lambda word: hashlib.sha256(f"{seed}:{word}".encode()).digest())


@lru_cache(maxsize=16)
def hold_out(words: WordList, seed: int | str, size: int) -> tuple[WordList, WordList]:
    """Split off `size` words; returns the rest and those held out.

    An integer seed gives the test split. Validation words come from the train split, with a
    text seed such as "validation".
    """
    ordered = split_order(words, seed)
    return WordList(ordered[size:], words.alphabet), WordList(ordered[:size], words.alphabet)


@lru_cache(maxsize=64)
def with_lengths(words: WordList, shortest: int, longest: int) -> WordList:
    kept = words.words[words.starts[shortest] : words.starts[longest + 1]]
    return words if len(kept) == len(words) else WordList(kept, words.alphabet)
