"""The figures of a run: a result for each agent at each point, and their paired differences."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...agents.language.model import Transcript
from ...baselines.scoring import REGRET, WIN_RATE, Figure
from ..intervals import FEWEST_GAMES, Estimate, Sample, difference, mean
from ..running.cell_files import CellFacts
from ..running.folder import RunFolder
from ..running.schedule import Point, Schedule
from .charts import Chart, Line
from .series import Series

OPTIMUM, BEST_KNOWN, CHOSEN = "optimum", "best known", "chosen"
OTHER_MEASURE = "other measure"
UPPER_BOUND, LOWER_BOUND = "upper bound", "lower bound"
_EXACTLY_ZERO = Estimate(0.0, 0.0, 0.0, exact=True)
_REGRET = Figure("mean regret", lambda won, regrets: regrets, math.inf)


@dataclass
class Result:
    agent: str
    episodes: int
    policies: int
    basis: str
    kind: str
    """What it is as a reference."""
    figures: dict[str, Estimate]
    published: float | None
    cells: list[CellFacts]

    @property
    def seen_test_words(self) -> int:
        return max(cell.seen_test_words for cell in self.cells)

    @property
    def transcripts(self) -> list[Transcript]:
        return [game for cell in self.cells for game in cell.transcripts]

    @property
    def masked_moves(self) -> int | None:
        counts = [cell.masked_moves for cell in self.cells]
        return None if None in counts else sum(filter(None, counts))


def inexact_share(cells: list[CellFacts]) -> float:
    """Of the moves, whose regret comes from a search that was cut short."""
    return sum(cell.inexact_moves for cell in cells) / max(sum(cell.moves for cell in cells), 1)


class Difference(NamedTuple):
    """One agent's figure less another's."""

    estimate: Estimate
    by_regret: bool = False


@dataclass(frozen=True)
class Comparison:
    """The results at one point of a grid. An agent whose cells failed has none."""

    point: Point
    measure: str
    results: dict[str, Result] = field(default_factory=dict)
    differences: dict[tuple[str, str], Difference] = field(default_factory=dict)
    """For every two rows, in either order."""
    charts: list[Chart] = field(default_factory=list)

    @property
    def reference(self) -> Result | None:
        return self.results.get(self.point.reference)

    @property
    def reference_kind(self) -> str:
        point = self.point
        return self.reference.kind if self.reference else _kind(point, point.reference, False)

    @property
    def players(self) -> list[Result]:
        return [result for result in self.results.values() if not self.is_bound(result.agent)]

    def is_bound(self, agent: str) -> bool:
        return agent in self.point.scoring.bounds

    def heading(self, figure: str) -> str:
        return (_REGRET if figure == REGRET else self.point.scoring.figures()[figure]).heading

    def higher_is_better(self, figure: str) -> bool:
        return figure.startswith(WIN_RATE) or self.point.scoring.engine.game.higher_is_better

    def gap(self, agent: str, other: str | None = None) -> Difference | None:
        """Its figure less that of `other`, or of the reference."""
        return self.differences.get((agent, other or self.point.reference))

    def behind(self, agent: str, other: str | None = None) -> Estimate | None:
        """How much worse it does. Below 0, it does better."""
        gap = self.gap(agent, other)
        return gap.estimate.times(-1 if self.higher_is_better(self.measure) else 1) if gap else None

    def why_no_interval(self, agent: str) -> list[str]:
        """The reasons, where one of its figures or its gap has none."""
        estimates = [*self.results[agent].figures.values(), *filter(None, [self.behind(agent)])]
        return list(dict.fromkeys(each.why_none for each in estimates if each.why_none))


def compare_all(schedule: Schedule, folder: RunFolder) -> list[Comparison]:
    """The first point of each study gets the game's curves."""
    firsts = {point.study.name: point for point in reversed(schedule.points)}
    return [_compare(p, folder, p is firsts[p.study.name]) for p in schedule.points]


def _compare(point: Point, folder: RunFolder, curves: bool) -> Comparison:
    comparison = Comparison(point, point.study.measure or point.scoring.measure)
    rows = [row for row in point.rows if not any(cell.key in folder.failures for cell in row.cells)]
    every = {row.agent: Series(point, row, folder) for row in rows}
    scores, regrets = dict[str, Sample](), dict[str, Sample]()
    for agent, series in every.items():
        samples = _samples(point, series)
        comparison.results[agent] = _result(point, agent, series, samples)
        scores[agent] = samples[comparison.measure]
        if REGRET in samples and all(cell.facts.paid_by_measure for cell in series.cells):
            regrets[agent] = samples[REGRET]
    _pair(comparison, scores, regrets)
    # In drawn games, or against a random opponent, luck can put a player ahead of an optimum.
    if comparison.reference and comparison.reference_kind == OPTIMUM and _is_beaten(comparison):
        comparison.reference.kind = _kind(point, point.reference, proven=False)
    if curves:
        comparison.charts.extend(_game_charts(point, every))
    if point.shown and point.study.regret:
        comparison.charts.extend(_regret_charts(comparison, every))
    return comparison


def _samples(point: Point, series: Series) -> dict[str, Sample]:
    figures = point.scoring.figures()
    samples = {name: series.sample(each) for name, each in figures.items() if series.has(each)}
    if series.cells[0].regrets is not None:
        samples[REGRET] = series.sample(_REGRET, "regrets")
    return samples


def _result(point: Point, agent: str, series: Series, samples: dict[str, Sample]) -> Result:
    facts = [cell.facts for cell in series.cells]
    kind = _kind(point, agent, all(cell.proven for cell in facts))
    figures = {name: mean(sample) for name, sample in samples.items()}
    if kind == OPTIMUM and REGRET in samples and not samples[REGRET].values.any():
        figures[REGRET] = _EXACTLY_ZERO
    claims = point.study.published.figures if point.study.published else {}
    return Result(
        agent=agent,
        episodes=sum(len(cell.won) for cell in series.cells),
        policies=series.policies,
        basis=series.basis,
        kind=kind,
        figures=figures,
        published=next((claims[key] for key in point.published(agent) if key in claims), None),
        cells=facts,
    )


def _is_beaten(comparison: Comparison) -> bool:
    """Whether some player is ahead of the reference, by more than rounding."""
    gaps = (comparison.behind(result.agent) for result in comparison.players)
    return any(gap.value < -1e-9 for gap in gaps if gap)


def _game_charts(point: Point, every: dict[str, Series]) -> Iterator[Chart]:
    for caption, x_label, y_label, points in point.scoring.curves():
        lines = [_line(agent, series, points) for agent, series in every.items()]
        shares = all(figure.most == 1 for figure in points.values())
        yield Chart(caption, x_label, y_label, lines, shares)


def _pair(comparison: Comparison, scores: dict[str, Sample], regrets: dict[str, Sample]) -> None:
    """Where chance has a part, regret gives the same difference with less of it."""
    # A win and a loss are two rewards apart.
    unit = 0.5 if comparison.measure == WIN_RATE else 1
    unit *= -1 if comparison.higher_is_better(comparison.measure) else 1
    for one, other in itertools.combinations(scores, 2):
        found = difference(scores[one], scores[other])
        if by_regret := not found.exact and one in regrets and other in regrets:
            found = difference(regrets[one], regrets[other]).times(unit)
        comparison.differences[one, other] = Difference(found, by_regret)
        comparison.differences[other, one] = Difference(found.times(-1), by_regret)
    for one in scores:
        comparison.differences[one, one] = Difference(_EXACTLY_ZERO)


def _line(agent: str, series: Series, points: Mapping[Any, Figure], of: str = "scores") -> Line:
    samples = ((x, series.sample(figure, of)) for x, figure in points.items() if series.has(figure))
    return Line(agent, {x: mean(sample) for x, sample in samples if _is_steady(sample)})


def _is_steady(sample: Sample) -> bool:
    """A point from a handful of games or words is mostly luck, and would drown a chart."""
    count = sample.episodes if sample.averaged else sample.values.shape[1]
    return not sample.drawn or count >= FEWEST_GAMES


def _regret_charts(comparison: Comparison, every: dict[str, Series]) -> Iterator[Chart]:
    scoring, by_turn, by_group = comparison.point.scoring, [], []
    for result in comparison.players:
        series, parts = every[result.agent], [cell.regret_by_turn for cell in result.cells]
        turns = sorted(set[int]().union(*parts))
        lost = {turn: float(np.mean([part.get(turn, 0) for part in parts])) for turn in turns}
        # Only sums are kept by turn, so there is no interval.
        points = {t: Estimate(n, math.nan, math.nan, not result.basis) for t, n in lost.items()}
        by_turn.append(Line(result.agent, points))
        groups = np.unique(series.cells[0].groups).tolist()
        figures = {scoring.group_name(group): _REGRET._replace(group=group) for group in groups}
        named = {int(x) if x.isdigit() else x: figure for x, figure in figures.items()}
        by_group.append(_line(result.agent, series, named, "regrets"))
    yield Chart("Each turn's part of the regret", "turn", "regret", by_turn)
    if what := scoring.grouped_by:
        yield Chart(f"Regret by {what}", what, _REGRET.heading, by_group)


def _kind(point: Point, agent: str, proven: bool) -> str:
    if kind := point.scoring.bounds.get(agent):
        return kind if proven or kind == LOWER_BOUND else UPPER_BOUND
    if proven:
        return OPTIMUM
    if point.study.reference:
        return CHOSEN
    aims_elsewhere = point.study.measure not in (None, point.scoring.measure)
    return OTHER_MEASURE if aims_elsewhere and agent in point.scoring.solved_players else BEST_KNOWN
