"""Learning curves: each round's score on a study's own games, as rows and as charts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...baselines.scoring import WIN_RATE
from ..intervals import Estimate
from ..running.curves import RoundScore, read_scores
from ..running.folder import RunFolder
from ..running.schedule import AgentRow
from .charts import Chart, Line, SecondAxis
from .entries import bracketed, place_text
from .results import OPTIMUM, Comparison
from .spreadsheets import Record, Spreadsheets

_AXES = {"steps": "training steps", "cpu_seconds": "CPU seconds of training"}
_MOST_POINTS_CHARTED = 6
_DIGITS = 6

Seeds = dict[int | None, list[RoundScore]]
"""One agent's rounds at one point of a grid, by training seed."""


class _Learners(NamedTuple):
    """The agents that have a curve at one point of a grid."""

    comparison: Comparison
    agents: dict[str, Seeds]

    def behind(self, value: float) -> float | None:
        """How much worse than the reference a figure in the study's measure is."""
        comparison = self.comparison
        if comparison.reference is None:
            return None
        return self.sign * (value - comparison.reference.figures[comparison.measure].value)

    @property
    def sign(self) -> int:
        return -1 if self.comparison.higher_is_better(self.comparison.measure) else 1

    @property
    def has_optimum(self) -> bool:
        return self.comparison.reference is not None and self.comparison.reference_kind == OPTIMUM

    def height(self, value: float) -> float:
        """Where a chart draws this figure: at its gap, if that is to an optimum."""
        return (self.behind(value) or 0.0) if self.has_optimum else value


class LearningCurves:
    def __init__(self, comparisons: list[Comparison], folder: RunFolder) -> None:
        self._folder = folder
        self._points: list[_Learners] = []
        self.cost_seconds = 0.0
        """The CPU time that scoring all the rounds took."""
        for comparison in comparisons:
            rows = [row for row in comparison.point.rows if row.agent in comparison.results]
            agents = {row.agent: seeds for row in rows if (seeds := self._read(row))}
            if agents:
                self._points.append(_Learners(comparison, agents))

    def records(self, sheets: Spreadsheets) -> list[Record]:
        """The rows of curves.csv."""
        scorings = (learners.comparison.point.scoring for learners in self._points)
        figures = list(dict.fromkeys(name for each in scorings for name in each.figures()))
        return [
            sheets.place(learners.comparison.point, agent) | record
            for learners in self._points
            for agent, seeds in learners.agents.items()
            for record in _records(learners, seeds, figures)
        ]

    def charts(self) -> dict[str, list[Chart]]:
        """By study: one against steps and one against CPU time, for its first few points."""
        charts: dict[str, list[Chart]] = {}
        for study, points in self._by_study().items():
            charted = points[:_MOST_POINTS_CHARTED]
            charts[study] = [_chart(learners, axis) for learners in charted for axis in _AXES]
        return charts

    def overview(self) -> dict[str, Chart]:
        """By study, the chart against steps of its first point."""
        charts = {study: _chart(points[0], "steps") for study, points in self._by_study().items()}
        return {
            study: _by_method(chart)
            for study, chart in charts.items()
            if any(len(line.points) > 1 for line in chart.lines)
        }

    def _by_study(self) -> dict[str, list[_Learners]]:
        studies = defaultdict(list)
        for learners in self._points:
            studies[learners.comparison.point.study.name].append(learners)
        return studies

    def _read(self, row: AgentRow) -> Seeds:
        """Empty where any part failed. A seed's splits and game seeds are averaged."""
        if any(curve.key in self._folder.failures for curve in row.curves):
            return {}
        repeats = defaultdict(list)
        for curve in row.curves:
            scores = read_scores(self._folder.cell(curve.key))
            self.cost_seconds += scores.cost_seconds
            repeats[curve.training_seed].append(scores.rounds)
        return {seed: list(map(_mean, zip(*repeats[seed], strict=True))) for seed in repeats}


def _mean(repeats: Sequence[RoundScore]) -> RoundScore:
    values = defaultdict(list)
    for score in repeats:
        for name, value in score.figures.items():
            values[name].append(value)
    return repeats[0].model_copy(update={"figures": {n: fmean(values[n]) for n in values}})


def _records(learners: _Learners, seeds: Seeds, figures: list[str]) -> Iterator[Record]:
    for seed, rounds in seeds.items():
        for score in rounds:
            record: Record = {"seed": seed, "steps": score.steps, "cpu_seconds": score.cpu_seconds}
            record |= {name: _rounded(score.figures.get(name)) for name in figures}
            behind = learners.behind(score.figures[learners.comparison.measure])
            yield record | {"behind": _rounded(behind)}


def _rounded(value: float | None) -> float | None:
    # Adding zero drops the sign of a zero.
    return None if value is None else round(value, _DIGITS) + 0.0


def _chart(learners: _Learners, axis: str) -> Chart:
    comparison = learners.comparison
    measure, heading = comparison.measure, comparison.heading(comparison.measure)
    lines = [
        Line(agent, _band(learners, seeds, axis))
        for agent, seeds in learners.agents.items()
        if all(getattr(rounds[0], axis) is not None for rounds in seeds.values())
    ]
    levels = {
        agent: learners.height(result.figures[measure].value)
        for agent, result in comparison.results.items()
        if agent not in learners.agents
    }
    y_label, second_axis = heading, None
    if learners.has_optimum:
        y_label = "gap to the optimum"
        reference = comparison.point.reference
        optimum = comparison.results[reference].figures[measure].value
        levels[f"{reference} ({OPTIMUM})"] = levels.pop(reference, 0.0)
        second_axis = SecondAxis(heading, at_zero=optimum, slope=learners.sign)
    caption = f"{y_label.capitalize()} by {_AXES[axis]}{bracketed(place_text(comparison.point))}"
    if any(len(seeds) > 1 for seeds in learners.agents.values()):
        caption += "; a band runs from the worst seed to the best"
    chart = Chart(caption, _AXES[axis], y_label, lines, percent=measure == WIN_RATE)
    return chart._replace(levels=levels, second_axis=second_axis)


def _by_method(chart: Chart) -> Chart:
    """A method needs an agent for each game. "PPO (hangman)" and "PPO (cheater)" share a key."""
    lines = [line._replace(agent=re.sub(r" \(.*\)$", "", line.agent)) for line in chart.lines]
    are_distinct = len({line.agent for line in lines}) == len(lines)
    return chart._replace(lines=lines) if are_distinct else chart


def _band(learners: _Learners, seeds: Seeds, axis: str) -> dict[Any, Estimate]:
    """The seeds' mean and range, as far as all of them go. A round's time is their mean too."""
    first = max(rounds[0].steps for rounds in seeds.values())
    last = min(rounds[-1].steps for rounds in seeds.values())
    every = {score.steps for rounds in seeds.values() for score in rounds}
    steps = sorted(count for count in every if first <= count <= last)
    places, heights = [], []
    for rounds in seeds.values():
        own_steps = [score.steps for score in rounds]
        values = [learners.height(score.figures[learners.comparison.measure]) for score in rounds]
        # A user's seeds may have saved their checkpoints at different steps.
        places.append(np.interp(steps, own_steps, [getattr(score, axis) for score in rounds]))
        heights.append(np.interp(steps, own_steps, values))
    xs = steps if axis == "steps" else np.mean(places, axis=0).round(2).tolist()
    return {
        x: Estimate(fmean(column), min(column), max(column), exact=False)
        for x, column in zip(xs, np.transpose(heights).tolist(), strict=True)
    }
