"""The figures of a run: a result for each agent at each point, and their paired differences."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from ...agents.registry import GUESS_WHO
from ...envs.hangman.setup import DEFAULT_LIVES
from ..intervals import Estimate, Sample, difference, mean
from ..running.folder import RunFolder
from ..running.plan import Plan, Point, published_keys
from ..running.references import MINIMAX_VALUE
from ..running.replays import Replay
from .series import Series

WIN_RATE = "win_rate"
SIX_LIVES = f"win_rate_{DEFAULT_LIVES}_lives"
MOVING_FIRST, MOVING_SECOND = "win_rate_moving_first", "win_rate_moving_second"
FIGURES = (WIN_RATE, "mean_mistakes", "mean_questions", SIX_LIVES, MOVING_FIRST, MOVING_SECOND)
BOUND = "upper bound"
# Fewer episodes than this give an interval that drowns a chart.
FEWEST_FOR_A_CURVE = 10

Curve = dict[int, Estimate]


@dataclass
class Result:
    agent: str
    episodes: int
    policies: int
    basis: str
    figures: dict[str, Estimate]
    gap: Estimate | None
    published: float | None
    seen_test_words: int
    replay: Replay | None
    by_length: Curve = field(default_factory=dict)
    by_lives: Curve = field(default_factory=dict)


class Difference(NamedTuple):
    agent: str
    other: str
    estimate: Estimate


@dataclass(frozen=True)
class Comparison:
    """The results at one point of a grid. An agent whose cells failed has none."""

    point: Point
    measure: str
    results: dict[str, Result]
    reference_kind: str
    differences: list[Difference]

    @property
    def reference(self) -> Result | None:
        return self.results.get(self.point.reference)

    @property
    def players(self) -> list[Result]:
        return [result for result in self.results.values() if result.agent != MINIMAX_VALUE]


def compare_all(plan: Plan, folder: RunFolder, failed: Collection[str]) -> list[Comparison]:
    """The first point of each study gets curves by word length and by lives."""
    firsts = {point.study.name: point for point in reversed(plan.points)}
    return [_compare(p, folder, failed, p is firsts[p.study.name]) for p in plan.points]


def _compare(point: Point, folder: RunFolder, failed: Collection[str], curves: bool) -> Comparison:
    hangman, setup = point.study.game != GUESS_WHO.name, point.setup
    score = "mean_mistakes" if hangman else "mean_questions"
    measure = point.study.measure or (WIN_RATE if point.opponent else score)
    most = setup.lives if hangman else setup.turn_limit
    published = point.study.published.figures if point.study.published else {}
    results: dict[str, Result] = {}
    samples: dict[str, Sample] = {}
    proven = False
    for row in point.rows:
        if any(cell.key in failed for cell in row.flat()):
            continue
        series = Series(point, row, folder)
        taken = {
            WIN_RATE: series.sample(lambda played: played.won, 1),
            score: series.sample(lambda played: played.scores, most),
        }
        samples[row.agent] = taken[measure]
        keys = [key for key in published_keys(point, row.agent) if key in published]
        result = results[row.agent] = Result(
            agent=row.agent,
            episodes=series.episodes,
            policies=series.policies,
            basis=series.basis,
            figures={name: mean(sample) for name, sample in taken.items()},
            gap=None,
            published=published[keys[0]] if keys else None,
            seen_test_words=max(played.facts.seen_test_words for played in series.cells),
            replay=series.cells[0].facts.replay,
        )
        if hangman:
            _add_hangman_figures(result, series, setup.lives, curves)
        elif point.opponent:
            for group in series.groups():
                wins = mean(series.sample(lambda played: played.won, 1, group))
                result.figures[MOVING_FIRST if group else MOVING_SECOND] = wins
        if row.agent == point.reference:
            proven = all(played.facts.proven for played in series.cells)
    if point.reference in samples:
        for name, result in results.items():
            itself = Estimate(0.0, 0.0, 0.0, exact=True)
            same = name == point.reference
            result.gap = itself if same else difference(samples[name], samples[point.reference])
    pairs = itertools.combinations([name for name in samples if name != MINIMAX_VALUE], 2)
    differences = [Difference(a, b, difference(samples[a], samples[b])) for a, b in pairs]
    return Comparison(point, measure, results, _reference_kind(point, proven), differences)


def _add_hangman_figures(result: Result, series: Series, lives: int, curves: bool) -> None:
    def wins_with(fewer: int) -> Estimate:
        return mean(series.sample(lambda played: played.scores < fewer, 1))

    if lives >= DEFAULT_LIVES:
        result.figures[SIX_LIVES] = wins_with(DEFAULT_LIVES)
    if curves:
        result.by_lives = {fewer: wins_with(fewer) for fewer in range(1, lives + 1)}
        for length in series.groups():
            sample = series.sample(lambda played: played.scores, lives, length)
            if not sample.drawn or sample.episodes >= FEWEST_FOR_A_CURVE:
                result.by_length[length] = mean(sample)


def _reference_kind(point: Point, proven: bool) -> str:
    if point.reference == MINIMAX_VALUE:
        return "worst-case optimum" if proven else BOUND
    # In Guess Who the proof is of the most wins, or in solitaire of the fewest questions.
    if proven and point.study.measure in (None, WIN_RATE if point.opponent else "mean_questions"):
        return "optimum"
    return "chosen" if point.study.reference else "best known"
