"""Words that a list lacks but suggests: given walked, walking and talked, it expects talking."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bits, Codes, Floats, Ints
from ....envs.hangman.observation import PLACES
from .hashes import SHIFTS, tail_hashes

_SHORTEST_STEM = 3
_LONGEST_ENDING = 5
_LOWEST_RATE = 0.02
# These three bound memory.
_MOST_PAIRS = 4_000_000
_MOST_SUGGESTIONS = 3_000_000
_MOST_WORDS = 600_000


class Analogies(NamedTuple):
    codes: Codes
    support: Floats
    """The summed rates of the swaps of ending that lead from a known word to this one."""


class _Cuts(NamedTuple):
    """Each way to cut a word into a stem and an ending, ordered by stem."""

    rows: Ints
    stem_lengths: Ints
    stems: Bits
    endings: Ints
    """Numbered. An ending after another last letter of the stem counts as another ending."""


def analogies(codes: Codes) -> Analogies:
    tails = tail_hashes(codes)
    cuts = _cuts(codes, tails)
    _, examples = np.unique(cuts.endings, return_index=True)
    padded = np.pad(codes, ((0, 0), (0, _LONGEST_ENDING)))
    places = cuts.stem_lengths[examples, None] + np.arange(_LONGEST_ENDING)
    spellings = padded[cuts.rows[examples, None], places]
    old, new, rates = _swaps(cuts, spellings[:, 0])

    firsts = np.searchsorted(old, np.arange(len(examples) + 1))
    sources, swaps = _ranges(firsts[cuts.endings], np.diff(firsts)[cuts.endings])
    ending_hashes = tails[cuts.stem_lengths[examples], cuts.rows[examples]]
    hashes = cuts.stems[sources] + SHIFTS[cuts.stem_lengths][sources] * ending_hashes[new][swaps]
    hashes, words = np.unique(hashes, return_inverse=True)
    support = np.bincount(words, rates[swaps]).astype(np.float64, copy=False)
    origins = np.empty(len(hashes), np.int64)
    origins[words] = np.arange(len(words))
    sources, endings = sources[origins], new[swaps[origins]]

    lengths = cuts.stem_lengths[sources] + np.count_nonzero(spellings, axis=1)[endings]
    kept = np.flatnonzero((lengths <= PLACES) & ~np.isin(hashes, tails[0], assume_unique=True))
    kept = kept[np.argsort(-support[kept], kind="stable")[:_MOST_WORDS]]
    spelt = padded[cuts.rows[sources[kept]]]
    places = cuts.stem_lengths[sources[kept], None] + np.arange(_LONGEST_ENDING)
    np.put_along_axis(spelt, places, spellings[endings[kept]], axis=1)
    return Analogies(spelt[:, :PLACES].copy(), support[kept])


def _cuts(codes: Codes, tails: Bits) -> _Cuts:
    every_stem = np.count_nonzero(codes, axis=1)[:, None] - np.arange(_LONGEST_ENDING + 1)
    rows, columns = np.nonzero(every_stem >= _SHORTEST_STEM)
    lengths = every_stem[rows, columns]
    stems = tails[0, rows] - SHIFTS[lengths] * tails[lengths, rows]
    _, endings, uses = np.unique(tails[lengths - 1, rows], return_inverse=True, return_counts=True)
    # An ending that is used once takes part in no pattern.
    order = np.flatnonzero(uses[endings] > 1)
    order = order[np.argsort(stems[order], kind="stable")]
    numbers = (uses > 1).cumsum() - 1
    return _Cuts(rows[order], lengths[order], stems[order], numbers[endings[order]])


def _swaps(cuts: _Cuts, initials: Codes) -> tuple[Ints, Ints, Floats]:
    """Old and new endings, ordered by the old, and how often a stem with the old has the new."""
    _, firsts, stems, sizes = np.unique(cuts.stems, True, True, True)
    # The stems with the most endings cost the most and say the least.
    sizes[~_within_budget(sizes, sizes**2, _MOST_PAIRS)] = 0
    old, new = (cuts.endings[side] for side in _ranges(firsts[stems], sizes[stems]))
    # Endings that begin alike are counted at the longer stem.
    pairs, shared = np.unique(
        (old * len(initials) + new)[initials[old] != initials[new]], return_counts=True
    )
    old, new = np.divmod(pairs, len(initials))
    uses = np.bincount(cuts.endings)[old]
    rates = (shared - 1) / (uses + 2)
    kept = (rates > _LOWEST_RATE) & _within_budget(-rates, uses, _MOST_SUGGESTIONS)
    return old[kept], new[kept], rates[kept]


def _within_budget(ranks: Array, costs: Ints, budget: int) -> Array:
    """Which items fit the budget when taken from the lowest rank up."""
    order = np.argsort(ranks, kind="stable")
    fits = np.empty(len(order), np.bool_)
    fits[order] = costs[order].cumsum() <= budget
    return fits


def _ranges(firsts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """For the members of all the ranges in turn: which range, and which number."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (firsts + sizes - sizes.cumsum())[owners]
