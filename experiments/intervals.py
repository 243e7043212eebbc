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

    def times(self, factor: float) -> "Estimate":
        low, high = sorted([factor * self.low, factor * self.high])
        return Estimate(factor * self.value, low, high, self.exact)


class Sample(NamedTuple):
    """One measure of one agent. Agents that are compared have the same columns."""

    values: Array
    """A row for each training seed, and a column for each episode, case or split."""
    drawn: bool
    """Whether the columns are a sample, and not all that there are."""
    episodes: float
    """Behind each row."""
    most: float
    """Values run from `least` to this."""
    seed_means: Sequence[float] = ()
    """Where the seed of the games also made the player: its mean with each."""
    weights: Floats | None = None
    """Of the columns, where they do not all count alike."""
    least: float = 0

    def row_means(self) -> Floats:
        return np.asarray(np.average(self.values, axis=1, weights=self.weights))


def mean(sample: Sample) -> Estimate:
    values = sample.values
    alone = len(values) == 1 and not sample.seed_means and sample.weights is None
    if values.dtype == np.bool_ and sample.drawn and alone:
        wins = stats.binomtest(int(np.count_nonzero(values)), values.size)
        low, high = wins.proportion_ci(CONFIDENCE, method="wilson")
        return Estimate(float(wins.statistic), float(low), float(high), exact=False)
    return _estimate(values.mean(axis=0), [sample], sample.least, sample.most)


def over_seeds(means: list[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    """Of trainings that all met the same validation games, so that only the seeds are a sample."""
    return mean(Sample(np.array(means)[:, None], False, math.inf, most, least=least))


def difference(first: Sample, second: Sample) -> Estimate:
    """`first` less `second`, paired by column. Their training seeds are taken as independent."""
    columns = first.values.mean(axis=0)
    columns -= second.values.mean(axis=0)
    return _estimate(columns, [first, second], -second.most, first.most)


def _estimate(columns: Floats, samples: list[Sample], least: float, most: float) -> Estimate:
    """Student's t over every source of chance at once, with Welch-Satterthwaite's freedom."""
    weights = samples[0].weights
    value = float(np.average(columns, weights=weights))
    sources = [_spread(sample.row_means()) for sample in samples if len(sample.values) > 1]
    sources += [_spread(np.array(sample.seed_means)) for sample in samples if sample.seed_means]
    if any(sample.drawn for sample in samples):
        sources.append(_spread(columns, weights))
    if not sources:
        return Estimate(value, value, value, exact=True)
    if any(freedom < 1 for _, freedom in sources):
        return Estimate(value, least, most, exact=False)
    if variance := sum(variance for variance, _ in sources):
        freedom = variance**2 / sum(part**2 / freedom for part, freedom in sources)
        reach = float(stats.t.isf(_TAIL, freedom)) * math.sqrt(variance)
    else:
        # No spread was seen, yet this share of the episodes could be one step off unnoticed.
        reach = 1 - _TAIL ** (1 / (samples[0].episodes if weights is None else _worth(weights)))
    return Estimate(value, max(value - reach, least), min(value + reach, most), exact=False)


def _spread(values: Floats, weights: Floats | None = None) -> tuple[float, float]:
    """The variance of their mean, and its degrees of freedom."""
    count = len(values) if weights is None else _worth(weights)
    if count < 2 or not np.ptp(values):
        return 0, count - 1
    if weights is None:
        return float(values.var(ddof=1)) / count, count - 1
    # A heavy value pulls the mean to itself, and the division makes up for its small residual.
    shares = weights / weights.sum()
    variance = np.sum((shares * (values - shares @ values)) ** 2 / (1 - shares))
    # That sum weights its own terms by the squared shares, so it rests on fewer values still.
    return float(variance), max(_worth(shares**2) - 1, 1)


def _worth(weights: Floats) -> float:
    """Kish's effective size: as many equal weights would give a mean as steady."""
    return float(1 / np.sum((weights / weights.sum()) ** 2))
