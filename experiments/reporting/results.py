"""The figures of a run: a result for each agent at each point, and their paired differences."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from ...agents.language.model import Transcript
from ...baselines.scoring import WIN_RATE
from ..intervals import Estimate, Sample, difference, mean
from ..running.folder import RunFolder
from ..running.plan import Plan, Point, published_keys
from ..running.replays import Replay
from .series import Series

UPPER_BOUND, LOWER_BOUND = "upper bound", "lower bound"
# Fewer episodes than this give an interval that drowns a chart.
FEWEST_FOR_A_CURVE = 10


@dataclass
class Result:
    agent: str
    episodes: int
    policies: int
    basis: str
    kind: str
    """What it is as a reference."""
    figures: dict[str, Estimate]
    gap: Estimate | None
    """Its figure less the reference's."""
    published: float | None
    seen_test_words: int
    replay: Replay | None
    transcripts: list[Transcript]
    curves: dict[str, dict[int, Estimate]] = field(default_factory=dict)
    """By caption."""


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
    differences: list[Difference]

    @property
    def reference_kind(self) -> str:
        return (
            self.reference.kind
            if self.reference
            else _kind(self.point, self.point.reference, False)
        )

    @property
    def reference(self) -> Result | None:
        return self.results.get(self.point.reference)

    @property
    def players(self) -> list[Result]:
        return [result for result in self.results.values() if not self.is_bound(result.agent)]

    def is_bound(self, agent: str) -> bool:
        return agent in self.point.scoring.bounds

    def heading(self, figure: str) -> str:
        return self.point.scoring.figures()[figure].heading

    def higher_is_better(self, figure: str) -> bool:
        return figure.startswith(WIN_RATE) or self.point.scoring.engine.game.higher_is_better

    def behind(self, agent: str, other: str | None = None) -> Estimate | None:
        """How much worse it does than `other`, or than the reference. Below 0, it does better."""
        found, negate = self.results[agent].gap, self.higher_is_better(self.measure)
        for first, second, estimate in self.differences if other else ():
            if {first, second} == {agent, other}:
                found, negate = estimate, negate != (first == other)
        if found is None or not negate:
            return found
        return Estimate(-found.value, -found.high, -found.low, found.exact)


def compare_all(plan: Plan, folder: RunFolder, failed: Collection[str]) -> list[Comparison]:
    """The first point of each study gets the game's curves."""
    firsts = {point.study.name: point for point in reversed(plan.points)}
    return [_compare(p, folder, failed, p is firsts[p.study.name]) for p in plan.points]


def _compare(point: Point, folder: RunFolder, failed: Collection[str], curves: bool) -> Comparison:
    scoring = point.scoring
    measure, figures = point.study.measure or scoring.measure, scoring.figures()
    published = point.study.published.figures if point.study.published else {}
    results: dict[str, Result] = {}
    samples: dict[str, Sample] = {}
    for row in point.rows:
        if any(cell.key in failed for cell in row.flat()):
            continue
        series = Series(point, row, folder)
        taken = {name: series.sample(f) for name, f in figures.items() if series.has(f)}
        samples[row.agent] = taken[measure]
        keys = [key for key in published_keys(point, row.agent) if key in published]
        result = results[row.agent] = Result(
            agent=row.agent,
            episodes=series.episodes,
            policies=series.policies,
            basis=series.basis,
            kind=_kind(point, row.agent, all(played.facts.proven for played in series.cells)),
            figures={name: mean(sample) for name, sample in taken.items()},
            gap=None,
            published=published[keys[0]] if keys else None,
            seen_test_words=max(played.facts.seen_test_words for played in series.cells),
            replay=series.cells[0].facts.replay,
            transcripts=[game for played in series.cells for game in played.facts.transcripts],
        )
        for curve in scoring.curves() if curves else ():
            result.curves[curve.caption] = {
                x: mean(sample)
                for x, figure in curve.points.items()
                if series.has(figure) and _worth_charting(sample := series.sample(figure))
            }
    if point.reference in samples:
        for name, result in results.items():
            itself = Estimate(0.0, 0.0, 0.0, exact=True)
            same = name == point.reference
            result.gap = itself if same else difference(samples[name], samples[point.reference])
    pairs = itertools.combinations([name for name in samples if name not in scoring.bounds], 2)
    differences = [Difference(a, b, difference(samples[a], samples[b])) for a, b in pairs]
    comparison = Comparison(point, measure, results, differences)
    # In drawn games, or against a random opponent, luck can put a player ahead of an optimum.
    gaps = filter(None, (comparison.behind(result.agent) for result in comparison.players))
    if comparison.reference and comparison.reference_kind == "optimum":
        comparison.reference.kind = _kind(
            point, point.reference, all(g.value > -1e-9 for g in gaps)
        )
    return comparison


def _worth_charting(sample: Sample) -> bool:
    return not sample.drawn or sample.episodes >= FEWEST_FOR_A_CURVE


def _kind(point: Point, agent: str, proven: bool) -> str:
    if kind := point.scoring.bounds.get(agent):
        return kind if proven or kind == LOWER_BOUND else UPPER_BOUND
    if proven:
        return "optimum"
    return "chosen" if point.study.reference else "best known"
