"""report.html, which needs no other file and runs no script, and its charts as files."""

import base64
import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...agents.training.curve import headline
from ...baselines.scoring import WIN_RATE
from ...envs.core.spec import GAMES
from ...envs.errors import printable
from ..config import VARIANT
from ..intervals import FEWEST_GAMES, over_seeds
from ..running.folder import RunFolder
from ..running.manifest import Manifest
from ..running.schedule import Schedule
from ..running.trainings import read_curve
from .charts import Chart, Line, draw
from .entries import argument_text, bracketed, place_text, setting_text
from .ranking import agents_of
from .results import UPPER_BOUND, Comparison
from .summary import bar, summaries
from .tables import (
    ResultTable,
    descriptions,
    full_table,
    grouped,
    is_round_robin,
    slices,
    study_tables,
    varied,
)

_MOST_GRID_CHARTS = 12


class Chapter(NamedTuple):
    """What the page shows of one study, or of the trainings."""

    name: str
    points: list[Comparison]
    summaries: list[ResultTable]
    tables: list[ResultTable]
    details: list[ResultTable]
    charts: dict[str, Chart]
    """By their files in the run folder."""


class ReportPage:
    def __init__(
        self,
        schedule: Schedule,
        comparisons: list[Comparison],
        folder: RunFolder,
        manifest: Manifest,
        sweeps: list[dict[str, Any]],
    ) -> None:
        self.chapters: list[Chapter] = []
        self.pictures: dict[str, Callable[[], str]] = {}
        """By file, what draws each chart. That is slow, and a finished run has them already."""
        self.config, self.comparisons, self.failures = schedule.config, comparisons, folder.failures
        self.manifest, self.sweeps = manifest, sweeps
        for name, study in grouped(comparisons, lambda each: each.point.study.name).items():
            charts = [*list(_grid_charts(study))[:_MOST_GRID_CHARTS], *_curves(study)]
            details = list(map(full_table, study)) if len(study) > 1 else []
            tables, game = list(study_tables(study)), study[0].point.study.game
            files = self._filed([(game, chart) for chart in charts])
            self.chapters.append(Chapter(name, study, [*summaries(study)], tables, details, files))
            for summary in self.chapters[-1].summaries:
                drawing = partial(_render, "summary.svg", name=name, summary=summary)
                self.pictures[self._file(f"ranking {summary.columns[0]}")] = drawing
        if files := self._filed(list(_learning_charts(schedule, folder))):
            self.chapters.append(Chapter("Learning curves", [], [], [], [], files))

    def html(self) -> str:
        return _render("report.html", **vars(self))

    def _filed(self, charts: list[tuple[str, Chart]]) -> dict[str, Chart]:
        """Those of the coming chapter, each with its game."""
        files = {}
        for game, chart in charts:
            # An agent keeps its colour through all the studies of games with the same score.
            score = GAMES[game].score
            family = [c for c in self.comparisons if GAMES[c.point.study.game].score == score]
            agents = agents_of(family) + [line.agent for line in chart.lines]
            if any(len(line.points) > 1 for line in chart.lines):
                files[file := self._file(chart.caption)] = chart
                bounds = GAMES[game].part("scoring").bounds
                self.pictures[file] = cache(partial(draw, chart, agents, bounds))
        return files

    def _file(self, caption: str) -> str:
        words = re.findall("[a-z0-9]+", caption.lower().replace("'", ""))
        return f"charts/{len(self.pictures) + 1:02}-{'-'.join(words)[:60].rstrip('-')}.svg"


def _render(template: str, **context: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    functions = bar, bracketed, descriptions, json.dumps, place_text, printable, setting_text
    helpers = {function.__name__: function for function in functions}
    return environment.get_template(template).render(helpers | context, fewest=FEWEST_GAMES)


def _grid_charts(study: list[Comparison]) -> Iterator[Chart]:
    axis = next((name for name in varied(study) if name != VARIANT), None)
    if axis is None or is_round_robin(study, axis):
        return
    for shared, points in slices(study, axis, VARIANT).items():
        numeric = all(type(each.point.place[axis]) in (int, float) for each in points)
        lines: dict[tuple[str, str], dict[Any, Any]] = {}
        for each in points:
            x = each.point.place[axis] if numeric else argument_text(each.point, axis)
            variant = each.point.place.get(VARIANT, "")
            for agent, result in each.results.items():
                lines.setdefault((agent, variant), {})[x] = result.figures[each.measure]
        heading, percent = points[0].heading(points[0].measure), points[0].measure == WIN_RATE
        caption = f"{heading.capitalize()} by {axis}{bracketed(shared)}{_caveat(points)}"
        drawn = [Line(agent, line, variant) for (agent, variant), line in lines.items()]
        yield Chart(caption, axis, heading, drawn, percent, log_if_wide=True)


def _curves(study: list[Comparison]) -> Iterator[Chart]:
    for each in study:
        where = bracketed(place_text(each.point)) + _caveat([each])
        yield from (chart._replace(caption=chart.caption + where) for chart in each.charts)


def _caveat(points: list[Comparison]) -> str:
    bounded = [each.point.reference for each in points if each.reference_kind == UPPER_BOUND]
    return f"; the {bounded[0]} is only a bound" if bounded else ""


def _learning_charts(schedule: Schedule, folder: RunFolder) -> Iterator[tuple[str, Chart]]:
    runs: dict[tuple[str, str], dict[str, list[list[dict[str, str]]]]] = {}
    for training in schedule.trainings:
        if training.key not in folder.failures:
            curve = read_curve(folder.cell(training.key))
            measure = headline({name: value for name, value in curve[0].items() if value})
            agents = runs.setdefault((training.config.game, measure), {})
            agents.setdefault(training.label, []).append(curve)
    for (game, measure), agents in runs.items():
        lines = [_mean_curve(agent, curves, measure) for agent, curves in agents.items()]
        y_label = f"{'wins' if measure == WIN_RATE else measure.replace('_', ' ')} in validation"
        yield game, Chart(f"Learning {game}", "training steps", y_label, lines, measure == WIN_RATE)


def _mean_curve(agent: str, curves: list[list[dict[str, str]]], measure: str) -> Line:
    most, points = 1 if measure == WIN_RATE else math.inf, {}
    for rows in zip(*curves, strict=True):
        points[int(rows[0]["steps"])] = over_seeds([float(row[measure]) for row in rows], 0, most)
    return Line(agent, points)
