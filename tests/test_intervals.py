"""A 95% interval covers 95%, or none is shown."""

import math

import numpy as np
import pytest
from scipy import stats

from guessgym.experiments import intervals
from guessgym.experiments.intervals import Sample, by_unit, difference, mean, over_seeds

TRIALS = 800
LIST = np.random.default_rng(0)
ZIPF = 1 / np.arange(3, 20_003)
# Common words are shorter, and so harder.
MISTAKES = LIST.poisson(8 + np.log(ZIPF) / 3)
SKEWED = LIST.negative_binomial(1, 0.3, len(ZIPF))
RARE = LIST.exponential(2, len(ZIPF)) * (LIST.random(len(ZIPF)) < 0.1)


def sample(values, drawn=True, most=100, **more):
    values = np.atleast_2d(values)
    most = 1 if values.dtype == bool else most
    return Sample(values, drawn, values.shape[1], most, **more)


def games(values, count):
    def trial(generator):
        return mean(sample(generator.choice(values, count))), values.mean()

    return trial


def wins(chance, count):
    return lambda generator: (mean(sample(generator.random(count) < chance)), chance)


def paired_wins(first_alone, second_alone, count):
    def trial(generator):
        luck = generator.random(count)
        both = luck > 0.6
        first, second = luck < first_alone, (luck > 0.3) & (luck < 0.3 + second_alone)
        return difference(sample(first | both), sample(second | both)), first_alone - second_alone

    return trial


def weighted_words(values, weights, count=300):
    truth = np.average(values, weights=weights)

    def trial(generator):
        words = generator.integers(0, len(values), count)
        return mean(sample(values[words], weights=weights[words], all_weights=weights)), truth

    return trial


def weighted_games(values, weights):
    """Every known word is played once, by a player that uses chance."""

    def trial(generator):
        found = mean(sample(generator.random(len(values)) < values, weights=weights))
        return found, np.average(values, weights=weights)

    return trial


def repeated_words(values):
    def trial(generator):
        words = generator.choice(generator.integers(0, len(values), 50), 1000)
        means, weights = by_unit(values[words], None, words)
        return mean(sample(means, most=values.max(), weights=weights)), values.mean()

    return trial


def trained(generator, level, words, seeds):
    """Policies that differ by seed, on words that differ in how hard they are."""
    noise = generator.normal(0, 2, (seeds, len(words)))
    return level + generator.normal(0, 0.4, (seeds, 1)) + words + noise


def seeds_and_words(seeds):
    def trial(generator):
        return mean(sample(trained(generator, 20, generator.normal(0, 3, 300), seeds))), 20

    return trial


def two_trainings(seeds, other_seeds):
    def trial(generator):
        words = generator.normal(0, 3, 200)
        one, two = trained(generator, 21, words, seeds), trained(generator, 20, words, other_seeds)
        return difference(sample(one), sample(two)), 1

    return trial


def boards(count):
    def trial(generator):
        return mean(sample(generator.beta(60, 40, count), most=1, averaged=True)), 0.6

    return trial


KINDS = {
    "mistakes": games(MISTAKES, 100),
    "skewed mistakes in few games": games(SKEWED, 20),
    "rare regret": games(RARE, 200),
    "even wins": wins(0.5, 24),
    "rare wins": wins(0.001, 170),
    "rare losses": wins(0.97, 100),
    "a lead of 3 points": paired_wins(0.03, 0, 100),
    "a lead in wins that go both ways": paired_wins(0.2, 0.1, 24),
    "weighted mistakes": weighted_words(MISTAKES, ZIPF**0.45),
    "weighted wins": weighted_words(MISTAKES < 6, ZIPF**0.45),
    "rare weighted losses": weighted_words(MISTAKES < 11, ZIPF**0.45),
    "wins on known words by Zipf's law": weighted_games(np.linspace(0.9, 0.99, 200), ZIPF[:200]),
    "mistakes on words that repeat": repeated_words(MISTAKES),
    "wins on words that repeat": repeated_words(MISTAKES < 3),
    "five boards": boards(5),
    "two seeds alone": lambda generator: (over_seeds(list(generator.normal(5, 1, 2))), 5),
    "two seeds and words": seeds_and_words(2),
    "four seeds and words": seeds_and_words(4),
    "two seeds against two": two_trainings(2, 2),
    "two seeds against five": two_trainings(2, 5),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_interval_is_shown_and_covers(kind):
    generator = np.random.default_rng(1)
    trials = [KINDS[kind](generator) for _ in range(TRIALS)]
    shown = [(found, truth) for found, truth in trials if not found.why_none]
    assert len(shown) > 0.98 * TRIALS
    assert np.mean([found.low <= truth <= found.high for found, truth in shown]) >= 0.93


@pytest.mark.parametrize(
    ("trial", "reason"),
    [
        (weighted_words(MISTAKES, ZIPF, 1000), intervals.TOO_UNEVEN),
        (weighted_words(MISTAKES < 6, ZIPF, 1000), intervals.TOO_UNEVEN),
        (games(SKEWED, 9), intervals.TOO_FEW),
        (games(RARE, 24), intervals.TOO_ALIKE),
        (games(np.full(9, 7), 100), intervals.TOO_ALIKE),
        (lambda _: (over_seeds([3.0]), 3), intervals.ONE_SEED),
        (lambda _: (over_seeds([0.1 + 0.2, 0.3]), 0.3), intervals.SAME_SEEDS),
    ],
)
def test_where_no_interval_can_cover_there_is_none_and_a_reason(trial, reason):
    generator = np.random.default_rng(2)
    for found, _ in (trial(generator) for _ in range(20)):
        assert (found.why_none, found.exact) == (reason, False)
        assert [math.isnan(number) for number in found[:3]] == [False, True, True]


def test_a_whole_population_is_exact():
    assert mean(sample([1, 2, 6], drawn=False))[:4] == (3, 3, 3, True)
    assert difference(sample([4, 6], False), sample([1, 2], False))[:4] == (3.5, 3.5, 3.5, True)
    assert mean(sample([1, 5], False, weights=np.array([3.0, 1])))[:4] == (2, 2, 2, True)


def test_plain_samples_get_scipys_intervals():
    one, two = np.random.default_rng(1).poisson(8, (2, 500))
    assert mean(sample(one))[1:3] == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval())
    paired = stats.ttest_rel(one, two).confidence_interval()
    assert difference(sample(one), sample(two))[1:3] == pytest.approx(paired)
    for won in (one < 6, one < 0, one >= 0):
        expected = stats.binomtest(won.sum(), len(won)).proportion_ci()
        assert mean(sample(won))[1:3] == pytest.approx(expected)


def test_a_difference_in_wins_gets_bonett_and_prices_interval():
    first, second = np.arange(100) < 53, np.arange(100) < 50
    alone, other = 4 / 102, 1 / 102
    reach = 1.959964 * math.sqrt((alone + other - (alone - other) ** 2) / 102)
    expected = 0.03, alone - other - reach, alone - other + reach
    assert difference(sample(first), sample(second))[:3] == pytest.approx(expected)


def test_each_sides_seeds_keep_their_own_degrees_of_freedom():
    found = difference(sample([[4], [6]], False), sample([[1], [2], [3]], False))
    assert found.high - 3 == pytest.approx(math.hypot(12.7062, 4.30265 / 3**0.5), abs=1e-3)


def test_pairing_cancels_how_hard_the_words_are():
    generator = np.random.default_rng(3)
    words = generator.poisson(30, 400)
    one, two = sample(words + generator.integers(0, 2, 400)), sample(words)
    paired, alone = difference(one, two), mean(one)
    assert paired.high - paired.low < (alone.high - alone.low) / 5


@pytest.mark.parametrize("values", [MISTAKES[:50], MISTAKES[:50] < 6])
def test_equal_weights_change_nothing(values):
    weights = np.full(50, 3.0)
    weighted = sample(values, weights=weights, all_weights=weights)
    assert mean(weighted)[:3] == pytest.approx(mean(sample(values))[:3])
