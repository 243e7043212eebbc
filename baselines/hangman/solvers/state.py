"""The named state of the search over sets of words, and its table of what is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ....envs.arrays import Array, Codes, Ints
from ....envs.compiled import Function, kernel

FAIR, LARGEST, DODGE, TOLD = range(4)
"""The hosts. A TOLD one is asked in Python, while the search pauses."""
NO_LIMIT = 2**61
UNLIMITED = 2**40
"""The lives of a word that is played out."""
PAUSED = -1

_LIVES_KEY = 0x45F4914F6CDD1D  # Random bits, few enough that any number of lives times them fits.
_also_in_kernels: Callable[[Function], Function] = register_jitable


def _record(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names])


# `code` is the best letter's, and is 0 unless `lower` is the exact cost.
ENTRY = np.dtype([("key", "i8"), ("lower", "i8"), ("size", "u2"), ("code", "u2")])
TALLY = _record("size", "key", "weight")
# The words of a set that have the letter `code` in just these `places`; a miss has none.
FAMILY = _record(
    "number",  # Of its tally.
    "code",
    "places",
    "size",
    "key",
    "weight",
    "lower",  # A bound on its cost, while its letter is being tried.
    "settled",  # Whether that is exact.
)
# A letter that splits a set.
GUESS = _record(
    "first",  # The families that it may leave, up to and with `last`.
    "last",
    "missed",  # The weight of the words that lack it.
    "cost",  # What it costs at once.
    "rank",  # The lowest is tried first.
)
# A set of words with some lives, and how far its search has come.
NODE = _record(
    "depth",
    "start",  # It is the first `size` of its parent's rows, which lie from `start` to `end`.
    "end",
    "size",
    "key",
    "weight",
    "lives",
    "limit",  # Only a cost under this is of use.
    "parents_first",  # Its parent's families lie from here to `first`,
    "first",  # and its own from here to `past`: letter by letter, each letter's miss last.
    "past",
    "guesses",  # How many it has.
    "tried",
    "lower",  # A bound on its cost.
    "poorer",  # A bound on its cost with one life fewer.
    "least",  # The least cost, or bound, of the letters tried,
    "best",  # and that letter's code if it was under the limit.
)
# The letter that is being tried at a node.
TRIAL = _record(
    "enough",  # A total that refutes it.
    "total",  # Of its families' bounds.
    "unasked",  # The part of that from families that are still to be asked for their share,
    "shares",  # and the sum of their shares.
    "turn",
    "family",  # The one last asked, or the whole set with a life fewer,
    "wanted",  # and the limit that it was given.
)
CONTROL = _record(
    "host",
    "for_wins",  # A cost is then the weight of the words lost, and otherwise that of the mistakes.
    "width",  # Only so many of a set's likeliest letters are tried.
    "effort",
    "pause_at",
    "paused_depth",
)


class State(NamedTuple):
    codes: Codes
    keys: Ints
    """Random bits for each word. A set is known by the exclusive or of its words' keys."""
    weights: Ints
    members: Array
    """`[row]`: the numbers of the word's families."""
    table: Array
    rows: Ints
    """The words searched, in an order that keeps each node's together."""
    tallies: Array
    families: Array
    nodes: Array
    """This and all that follow are by depth."""
    trials: Array
    guesses: Array
    order: Ints
    """The numbers of the guesses, by rank."""
    holders: Ints
    """`[depth, code]`: in a small set, a bit for each word that has the letter."""
    answers: Ints
    """`[depth, code]`: a TOLD host's answer to the letter, at the set whose key is in column 0."""
    control: Array
    """One record."""


@_also_in_kernels
def lives_that_count(size: int, lives: int, for_wins: bool) -> int:
    """Each miss rules out a word, so n words make at most n - 1 mistakes."""
    return UNLIMITED if lives >= size - 1 + for_wins else lives


@_also_in_kernels
def key_with(key: int, lives: int) -> int:
    """The key of a set with so many lives."""
    return key if lives == UNLIMITED else key ^ lives * _LIVES_KEY


@kernel
def slot_of(table: Array, key: int) -> int:
    """Of a key's two slots, the one that holds it, or else the one with the smaller set."""
    at = key & (len(table) - 2)
    second = table[at + 1].key == key or table[at + 1].size < table[at].size
    return at + int(second and table[at].key != key)
