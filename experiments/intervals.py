"""Means and paired differences, each exact or with a 95% interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..envs.arrays import Array, Floats

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    exact: bool


class Sample(NamedTuple):
    """One measure of one agent. Agents that are compared have the same columns."""

    values: Array
    """A row for each training seed, and a column for each episode, case or split."""
    drawn: bool
    """Whether the columns are a sample, and not all that there are."""
    episodes: float
    """Behind each row."""
    most: float
    """Values run from 0 to this."""
    seed_means: Sequence[float] = ()
    """Where the seed of the games also made the player: its mean with each."""


def mean(sample: Sample) -> Estimate:
    values = sample.values
    if values.dtype == np.bool_ and sample.drawn and len(values) == 1 and not sample.seed_means:
        wins = stats.binomtest(int(np.count_nonzero(values)), values.size)
        low, high = wins.proportion_ci(CONFIDENCE, method="wilson")
        return Estimate(float(wins.statistic), float(low), float(high), exact=False)
    return _estimate(values.mean(axis=0), [sample], 0, sample.most)


def difference(first: Sample, second: Sample) -> Estimate:
    """`first` less `second`, paired by column. Their training seeds are taken as independent."""
    columns = first.values.mean(axis=0)
    columns -= second.values.mean(axis=0)
    return _estimate(columns, [first, second], -second.most, first.most)


def _estimate(columns: Floats, samples: list[Sample], least: float, most: float) -> Estimate:
    """Student's t over every source of chance at once, with Welch-Satterthwaite's freedom."""
    value = float(columns.mean())
    sources = [sample.values.mean(axis=1) for sample in samples if len(sample.values) > 1]
    sources += [np.array(sample.seed_means) for sample in samples if sample.seed_means]
    if any(sample.drawn for sample in samples):
        sources.append(columns)
    if not sources:
        return Estimate(value, value, value, exact=True)
    if any(len(source) < 2 for source in sources):
        return Estimate(value, least, most, exact=False)
    variances = [float(source.var(ddof=1)) / len(source) for source in sources]
    if any(np.ptp(source) for source in sources):
        shares = zip(variances, sources, strict=True)
        freedom = sum(variances) ** 2 / sum(v**2 / (len(source) - 1) for v, source in shares)
        reach = float(stats.t.isf(_TAIL, freedom)) * math.sqrt(sum(variances))
    else:
        # No spread was seen, yet this share of the episodes could be one step off unnoticed.
        reach = 1 - _TAIL ** (1 / samples[0].episodes)
    return Estimate(value, max(value - reach, least), min(value + reach, most), exact=False)
