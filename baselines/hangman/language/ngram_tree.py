"""The n-grams of a word list, as a tree."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Codes
from ....envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END
from .hashes import tail_hashes

START, END = BLANK, PAST_END
ROOT = 0
START_NODE = 1 + START
_SHORTEST_HEAD, _SHORTEST_TAIL = 2, 4
# Past this many nodes no higher order is added, which bounds memory.
_MOST_NODES = 1_200_000


class Level(NamedTuple):
    """The n-grams of one depth, ordered by parent. Nodes are numbered level after level."""

    parents: Array
    """The node without its last code."""
    links: Array
    """The longest node that is left by dropping codes from the front."""
    codes: Array
    """The last code."""
    prefix_counts: Array
    """How many words begin with the node; 0 unless it opens with the start mark."""
    compound_counts: Array
    """How many of those go on with another whole word."""


def ngram_levels(codes: Codes, letters: int, order: int) -> list[Level]:
    """The n-grams up to `order` codes long, and every beginning of a word however long."""
    lengths = np.count_nonzero(codes, axis=1)
    marked = np.pad(codes, ((0, 0), (1, 1)), constant_values=((0, 0), (START, END)))
    inside = np.arange(marked.shape[1]) < lengths[:, None] + 2
    text, offsets = marked[inside], inside.nonzero()[1].astype(np.uint8)
    word_follows = _word_follows(codes, lengths)[inside]

    # Every code is a child of the root, seen or not, so that no board is impossible.
    width = FIRST_LETTER + letters
    root, singles = np.zeros(1, np.int32), np.zeros(width, np.int32)
    every_code = np.arange(width, dtype=np.uint8)
    levels = [
        Level(root, root, root, root, root),
        Level(singles, singles, every_code, len(codes) * (every_code == START), singles),
    ]
    size, longest_ending_at = 1 + width, 1 + text.astype(np.int64)
    for depth in range(2, lengths.max() + 3):
        everywhere = depth <= order and size < _MOST_NODES
        ends = np.flatnonzero(offsets >= depth - 1 if everywhere else offsets == depth - 1)
        keys = longest_ending_at[ends - 1] * width + text[ends]
        keys, nodes = np.unique(keys, return_inverse=True)
        links = np.empty(len(keys), np.int32)
        links[nodes] = longest_ending_at[ends]
        opening = offsets[ends] == depth - 1
        counts = (
            np.bincount(nodes[counted], minlength=len(keys)).astype(np.int32)
            for counted in (opening, opening & word_follows[ends])
        )
        parents, last = np.divmod(keys, width)
        levels.append(Level(parents.astype(np.int32), links, last.astype(np.uint8), *counts))
        longest_ending_at[ends] = size + nodes
        size += len(keys)
    return levels


def _word_follows(codes: Codes, lengths: Array) -> Bools:
    """`[word, n]`: whether the word without its first n letters is a word too."""
    tails = tail_hashes(codes)
    words = np.sort(tails[0])
    follows = np.zeros((len(codes), codes.shape[1] + 2), np.bool_)
    for cut in range(_SHORTEST_HEAD, len(tails)):
        rows = np.flatnonzero(lengths - cut >= _SHORTEST_TAIL)
        nearest = words.take(np.searchsorted(words, tails[cut, rows]), mode="clip")
        follows[rows, cut] = nearest == tails[cut, rows]
    return follows
