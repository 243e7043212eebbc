"""Means and paired differences: exact, with a 95% interval, or with the reason for having none.

Each source of chance, such as the words or the training seeds, gives margins by its own method.
The margins on each side are then added in squares, as Banerjee, and Zou and Donner, combine them.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special` on first use, which an exact figure never needs.

from ..envs.arrays import Array, Floats

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
_Z = NormalDist().inv_cdf(1 - _TAIL)
# On fewer games than this, or fewer that differ, Student's t covers under 93% of skewed scores.
FEWEST_GAMES = 10
_HARMLESS_SKEWNESS = 0.1
# Equal values, and whole sizes, may be off in their last bits.
_DIGITS = 12
_SIZE_DIGITS = 6

ONE_SEED = "one seed does not show how seeds differ"
SAME_SEEDS = "the seeds all gave the same figure"
TOO_FEW = f"the sample is worth fewer than {FEWEST_GAMES} independent games"
TOO_ALIKE = "too few of the results differ to show their spread"
TOO_UNEVEN = "a few cases hold so much of the weight that a sample of this size may miss them"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    exact: bool
    why_none: str = ""
    """Why there is no interval, where `low` and `high` are NaN."""

    def times(self, factor: float) -> "Estimate":
        low, high = sorted([factor * self.low, factor * self.high])
        return self._replace(value=factor * self.value, low=low, high=high)


def without_interval(value: float, why: str) -> Estimate:
    return Estimate(value, math.nan, math.nan, exact=False, why_none=why)


class Sample(NamedTuple):
    """One measure of one agent. Agents that are compared have the same columns."""

    values: Array
    """A row for each training seed, and a column for each unit: a game, word, board or split."""
    drawn: bool
    """Whether the columns are a sample, and not all that there are."""
    episodes: float
    """Behind each row."""
    most: float
    """Values run from `least` to this. A share, such as a win rate, runs from 0 to 1."""
    seed_means: Sequence[float] = ()
    """Where the seed of the games also made the player: its mean with each."""
    weights: Floats | None = None
    """Of the columns, where they do not all count alike."""
    least: float = 0
    averaged: bool = False
    """Whether each column is the mean of a whole set of games, and so close to normal."""
    all_weights: Floats | None = None
    """Where weighted columns stand for cases that were not played: the weights of all of them."""

    def row_means(self) -> Floats:
        return np.asarray(np.average(self.values, axis=1, weights=self.weights))

    @property
    def is_share(self) -> bool:
        return (self.least, self.most) == (0, 1)


class _Margins(NamedTuple):
    """How far an interval reaches from the mean."""

    below: float
    above: float


class _NoIntervalError(Exception):
    """The data cannot support one. The message says why."""


def mean(sample: Sample) -> Estimate:
    return _estimate(sample.values.mean(axis=0), [sample], sample.least, sample.most)


def difference(first: Sample, second: Sample) -> Estimate:
    """`first` less `second`, paired by column. Their training seeds are taken as independent."""
    columns = first.values.mean(axis=0) - second.values.mean(axis=0)
    return _estimate(columns, [first, second], first.least - second.most, first.most - second.least)


def over_seeds(means: list[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    """Of trainings that all met the same validation games, so that only the seeds are a sample."""
    if len(means) == 1:
        return without_interval(means[0], ONE_SEED)
    return mean(Sample(np.array(means)[:, None], False, math.inf, most, least=least))


def by_unit(values: Array, weights: Floats | None, units: Array) -> tuple[Array, Floats | None]:
    """Each unit's mean and weight. Games on one word, or on one board, are a single draw."""
    found, numbers = np.unique(units, return_inverse=True)
    if len(found) == len(values):
        return values, weights
    totals = np.bincount(numbers, values if weights is None else values * weights)
    unit_weights = np.bincount(numbers, weights).astype(np.float64)
    return totals / unit_weights, unit_weights


def _estimate(columns: Floats, samples: list[Sample], least: float, most: float) -> Estimate:
    value = float(np.average(columns, weights=samples[0].weights))
    try:
        sources = _sources_of_chance(columns, samples)
    except _NoIntervalError as reason:
        return without_interval(value, str(reason))
    if not sources:
        return Estimate(value, value, value, exact=True)
    below = math.hypot(*(margins.below for margins in sources))
    above = math.hypot(*(margins.above for margins in sources))
    if not below + above:
        return without_interval(value, SAME_SEEDS)
    return Estimate(value, max(value - below, least), min(value + above, most), exact=False)


def _sources_of_chance(columns: Floats, samples: list[Sample]) -> list[_Margins]:
    sources = [_student(sample.row_means()) for sample in samples if len(sample.values) > 1]
    sources += [_student(np.array(sample.seed_means)) for sample in samples if sample.seed_means]
    if any(sample.drawn for sample in samples):
        sources.append(_over_units(columns, samples))
    return sources


def _student(means: Floats) -> _Margins:
    """Each source has its own degrees of freedom, since a pooled estimate fails on two seeds."""
    if len(means) == 1:
        raise _NoIntervalError(ONE_SEED)
    spread = float(means.std(ddof=1)) if np.ptp(means.round(_DIGITS)) else 0
    reach = _t(len(means) - 1) * spread / math.sqrt(len(means))
    return _Margins(reach, reach)


def _over_units(columns: Floats, samples: list[Sample]) -> _Margins:
    first = samples[0]
    units = _Units(columns, first.weights)
    if first.all_weights is not None and _is_too_uneven(first.all_weights, len(columns)):
        raise _NoIntervalError(TOO_UNEVEN)
    obstacle = units.obstacle_to_t(first.averaged)
    if first.is_share and not first.averaged and (obstacle or units.are_whole()):
        margins = units.clopper_pearson() if len(samples) == 1 else units.bonett_price()
    elif obstacle:
        raise _NoIntervalError(obstacle)
    else:
        margins = units.student()
    return margins if first.all_weights is None else units.with_a_missed_case(margins)


def _is_too_uneven(weights: Floats, count: int) -> bool:
    """Whether the heaviest cases, of which a sample expects one, outweigh its sampling error."""
    heaviest = np.sort(weights)[-math.ceil(len(weights) / count) :]
    return bool(heaviest.sum() / weights.sum() - 1 / count > 1 / math.sqrt(count))


class _Units:
    """The sampled games, words, boards or splits, with a value and a share of the weight each."""

    def __init__(self, values: Floats, weights: Floats | None) -> None:
        weights = np.ones(len(values)) if weights is None else weights
        self.values = values.round(_DIGITS)
        self.shares = weights / weights.sum()
        self.mean = float(self.shares @ values)
        self.residuals = values - self.mean
        self.variance = float(self.shares @ self.residuals**2)
        self.size = self._effective_size()

    def _effective_size(self) -> float:
        """Kish's, or less where the heavy units are also the ones that stray from the mean."""
        size = float(1 / np.sum(self.shares**2))
        if variance_of_mean := float(np.sum((self.shares * self.residuals) ** 2)):
            size = min(size, self.variance / variance_of_mean)
        return round(size, _SIZE_DIGITS)

    def are_whole(self) -> bool:
        return np.array_equal(self.values, self.values.round())

    def obstacle_to_t(self, averaged: bool) -> str:
        """Why Student's t cannot be trusted here, if it cannot."""
        if self.size < FEWEST_GAMES and not averaged:
            return TOO_FEW
        count = len(self.values)
        differing = count - np.unique(self.values, return_counts=True)[1].max()
        return TOO_ALIKE if differing < min(count / 3, FEWEST_GAMES) else ""

    def student(self) -> _Margins:
        """Student's t, widened on the side of a long tail by Johnson's term for skewness."""
        error, t = math.sqrt(self.variance / (self.size - 1)), _t(self.size - 1)
        parts = self.shares * self.residuals
        skewness_of_mean = float(np.sum(parts**3) / np.sum(parts**2) ** 1.5)
        shift = 0.0
        # A handful of means, which are close to normal, show skewness only by chance.
        if self.size >= FEWEST_GAMES and abs(skewness_of_mean) > _HARMLESS_SKEWNESS:
            shift = skewness_of_mean * (2 * t**2 + 1) / 6
        return _Margins(error * (t + max(-shift, 0)), error * (t + max(shift, 0)))

    def clopper_pearson(self) -> _Margins:
        """For a share. On the effective size, this is Korn and Graubard's interval."""
        wins = round(self.size * self.mean, _SIZE_DIGITS)
        losses = self.size - wins
        low = scipy.special.betaincinv(wins, losses + 1, _TAIL) if wins > 0 else 0
        high = scipy.special.betaincinv(wins + 1, losses, 1 - _TAIL) if losses > 0 else 1
        return _Margins(self.mean - low, high - self.mean)

    def bonett_price(self) -> _Margins:
        """For a paired difference of shares: one more game that each side alone wins."""
        size = self.size + 2
        centre = self.size * self.mean / size
        mean_square = (self.size * (self.variance + self.mean**2) + 2) / size
        reach = _Z * math.sqrt((mean_square - centre**2) / size)
        return _Margins(max(self.mean - centre + reach, 0), max(centre + reach - self.mean, 0))

    def with_a_missed_case(self, margins: _Margins) -> _Margins:
        """As Fay and Feuer do, allow for another as heavy as the heaviest, at either extreme."""
        excess = float(self.shares.max()) - 1 / len(self.shares)
        below = margins.below - excess * float(self.residuals.min())
        above = margins.above + excess * float(self.residuals.max())
        return _Margins(below, above)


def _t(freedom: float) -> float:
    return float(scipy.special.stdtrit(freedom, 1 - _TAIL))
