"""The difference between two evaluations of the same games."""

import math

import numpy as np

from ..baselines.scoring import REGRET, Scoring
from .evaluation import Evaluation
from .intervals import Estimate, Sample, by_unit, difference


def paired_difference(
    result: Evaluation, other: Evaluation, scoring: Scoring
) -> tuple[str, Estimate]:
    """The measure, and `result` less `other` in it: regret where both have it.

    A model may answer otherwise each time, so the difference is never exact.
    """
    judged = result.mean_regret is not None and other.mean_regret is not None
    measure = REGRET if judged else scoring.measure
    return measure, difference(_sample(result, measure, scoring), _sample(other, measure, scoring))


def _sample(result: Evaluation, measure: str, scoring: Scoring) -> Sample:
    games = result.per_episode
    if measure == REGRET:
        values, most = result.tallies.regrets, math.inf
    else:
        figure = scoring.figures()[measure]
        values, most = figure.measure(games.won, games.scores), figure.most
    units = np.arange(result.episodes)
    levels = set(map(scoring.level, games.cases))
    # A single level shows nothing of how levels differ, so it counts as a fixed one.
    if scoring.unseen and (levels == {None} or len(levels) > 1):
        units = np.array([scoring.level(case) or case for case in games.cases])
    means, weights = by_unit(values, result.tallies.weights, units)
    return Sample(
        means[None],
        drawn=True,
        episodes=result.episodes,
        most=most,
        weights=weights,
        all_weights=scoring.all_weights(),
    )
