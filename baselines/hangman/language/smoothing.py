"""Chances for the n-gram tree: interpolated Kneser-Ney, with discounts that grow with the count.

The settings maximise the likelihood of Brown validation words given their lengths.
"""

from itertools import accumulate

import numpy as np

from ....envs.arrays import Array
from .ngram_tree import START_NODE, Level

NODE = np.dtype(
    [
        ("first_child", np.int32),
        ("link", np.int32),
        ("code", np.int16),
        ("depth", np.int16),
        ("chance", np.float32),
        ("via_link", np.float32),
        ("backoff", np.float32),
        ("restart", np.float32),
    ]
)
"""An n-gram, whose children run up to the next node's first. `chance` is that of its last code
after the rest, and `via_link` the part of this that shorter contexts supply. As a context it
passes `backoff` to its link, and `restart` to the start of the second word of a compound."""

# Settings by depth are given at these depths, and interpolated.
_DEPTHS = (2, 5, 8)
_INNER_DISCOUNTS, _INNER_DISCOUNT_POWER = (0.65, 0.9, 0.53), 0.62
_PREFIX_DISCOUNTS, _PREFIX_DOUBTS = (0.84, 0.6, 0.53), (4.8, 0.3, 0.0)
# An n-gram adds its count to this power to its link's count. Plain Kneser-Ney has 0.
_INNER_POWER, _PREFIX_POWER = 0.52, 0.2
_UNSEEN_COUNT = 0.5
_RESTART_WEIGHT, _RESTART_DISCOUNT = 0.54, 0.85


def smooth(levels: list[Level]) -> Array:
    """The nodes, and one more that ends the last node's children."""
    starts = [0, *accumulate(len(level.codes) for level in levels)]
    spans = list(map(slice, starts, starts[1:]))
    counts = _counts(levels, spans)
    nodes = np.zeros(starts[-1] + 1, NODE)
    nodes["first_child"], nodes["backoff"] = starts[-1], 1
    for depth in range(1, len(levels)):
        level, above = levels[depth], levels[depth - 1]
        here, contexts, count = nodes[spans[depth]], nodes[spans[depth - 1]], counts[spans[depth]]
        parents = level.parents - starts[depth - 1]
        inner = np.interp(depth, _DEPTHS, _INNER_DISCOUNTS) * count**_INNER_DISCOUNT_POWER
        prefix = np.interp(depth, _DEPTHS, _PREFIX_DISCOUNTS)
        discounts = np.where(level.prefix_counts, prefix, inner) * (depth > 1)
        doubts = np.interp(depth, _DEPTHS, _PREFIX_DOUBTS) * (above.prefix_counts > 0)
        totals = np.bincount(parents, count, len(contexts)) + doubts
        spare = np.bincount(parents, discounts, len(contexts)) + doubts
        np.divide(spare, totals, out=contexts["backoff"], where=totals > 0)
        contexts["first_child"] = starts[depth] + np.searchsorted(parents, np.arange(len(contexts)))

        here["link"], here["code"], here["depth"] = level.links, level.codes, depth
        here["via_link"] = contexts["backoff"][parents] * nodes["chance"][level.links]
        here["chance"] = (count - discounts) / totals[parents] + here["via_link"]
        compounds = np.maximum(level.compound_counts - _RESTART_DISCOUNT, 0)
        here["restart"] = _RESTART_WEIGHT * compounds / (level.prefix_counts + 1)
    return nodes


def _counts(levels: list[Level], spans: list[slice]) -> Array:
    """A prefix counts its words, and any other n-gram the longer ones that link to it."""
    counts = np.concatenate([level.prefix_counts for level in levels], dtype=np.float64)
    for level, span in zip(levels[:1:-1], spans[:1:-1], strict=True):
        powers = np.where(level.prefix_counts, _PREFIX_POWER, _INNER_POWER)
        np.add.at(counts, level.links, counts[span] ** powers)
    counts[spans[1]] += _UNSEEN_COUNT
    counts[START_NODE] = 0
    return counts
