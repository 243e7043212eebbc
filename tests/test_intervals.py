import numpy as np
import pytest
from scipy import stats

from guessgym.experiments.intervals import Sample, difference, mean

TRIALS = 800


def sample(values, drawn=True, most=100):
    values = np.atleast_2d(values)
    return Sample(values, drawn, values.shape[1], most)


def coverage(estimate, truth):
    generator = np.random.default_rng(0)
    estimates = [estimate(generator) for _ in range(TRIALS)]
    return np.mean([each.low <= truth <= each.high for each in estimates])


def trained(generator, level, words, seeds):
    """Policies that differ by seed, on words that differ in how hard they are."""
    noise = generator.normal(0, 2, (seeds, len(words)))
    return level + generator.normal(0, 0.4, (seeds, 1)) + words + noise


def test_a_whole_population_is_exact():
    assert mean(sample([1, 2, 6], drawn=False)) == (3, 3, 3, True)
    assert difference(sample([4, 6], False), sample([1, 2], False)) == (3.5, 3.5, 3.5, True)


def test_one_source_of_chance_gives_scipys_intervals():
    one, two = np.random.default_rng(1).poisson(8, (2, 50))
    assert mean(sample(one))[1:3] == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval())
    paired = stats.ttest_rel(one, two).confidence_interval()
    assert difference(sample(one), sample(two))[1:3] == pytest.approx(paired)


def test_training_seeds_alone_give_welchs_interval():
    generator = np.random.default_rng(2)
    one, two = generator.poisson(9, (3, 40)), generator.poisson(7, (5, 40))
    welch = stats.ttest_ind(one.mean(axis=1), two.mean(axis=1), equal_var=False)
    found = difference(sample(one, False), sample(two, False))
    assert found[1:3] == pytest.approx(welch.confidence_interval())


def test_mean_mistakes_are_covered():
    assert 0.93 < coverage(lambda g: mean(sample(g.negative_binomial(4, 0.4, 100))), 6) < 0.97


@pytest.mark.parametrize("chance", [0.03, 0.5])
def test_win_rates_are_covered(chance):
    assert 0.92 < coverage(lambda g: mean(sample(g.random(200) < chance, most=1)), chance) < 0.985


def test_an_interval_over_episodes_alone_would_miss_the_training_seeds():
    def draw(generator):
        return trained(generator, 20, generator.normal(0, 3, 500), seeds=4)

    assert 0.92 < coverage(lambda g: mean(sample(draw(g))), 20) < 0.98
    assert coverage(lambda g: mean(sample(draw(g).mean(axis=0))), 20) < 0.85


def test_a_paired_difference_of_learned_policies_is_covered():
    def estimate(generator):
        words = generator.normal(0, 3, 300)
        one, two = trained(generator, 21, words, 3), trained(generator, 20, words, 5)
        return difference(sample(one), sample(two))

    assert 0.93 < coverage(estimate, 1) < 0.985


def test_pairing_cancels_how_hard_the_words_are():
    generator = np.random.default_rng(3)
    words = generator.poisson(30, 400)
    one, two = sample(words + generator.integers(0, 2, 400)), sample(words)
    paired, alone = difference(one, two), mean(one)
    assert paired.high - paired.low < (alone.high - alone.low) / 5


def test_a_sample_with_no_spread_or_one_value_is_never_called_exact():
    flat = mean(sample(np.full(100, 7)))
    assert flat.low < 7 < flat.high
    assert not flat.exact
    assert mean(sample([7], most=26)) == (7, 0, 26, False)


def test_equal_weights_change_nothing_and_a_whole_weighted_population_is_exact():
    values = sample(np.random.default_rng(4).poisson(8, 50))
    assert mean(values._replace(weights=np.full(50, 3.0))) == pytest.approx(mean(values))
    assert mean(sample([1, 5], False)._replace(weights=np.array([3.0, 1]))) == (2, 2, 2, True)


def test_weighted_test_words_are_covered_though_a_few_carry_most_of_the_weight():
    generator = np.random.default_rng(5)
    weights = 1 / np.arange(3, 20_003)
    mistakes = generator.poisson(8 + np.log(weights) / 3)  # Common words are shorter, so harder.

    def estimate(generator, weighted=True):
        drawn = generator.integers(0, len(weights), 1000)
        found = mean(sample(mistakes[drawn])._replace(weights=weights[drawn]))
        plain = mean(sample(mistakes[drawn]))
        return found if weighted else plain.times(found.value / plain.value)

    truth = np.average(mistakes, weights=weights)
    assert coverage(estimate, truth) > 0.9
    assert coverage(lambda g: estimate(g, weighted=False), truth) < 0.6


def test_one_word_with_nearly_all_the_weight_tells_nothing():
    found = mean(sample([1, 5, 9], most=26)._replace(weights=np.array([1e100, 1, 1])))
    assert found == (1, 0, 26, False)
