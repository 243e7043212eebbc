"""report.html, which needs no other file and runs no script, and its charts as files."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...baselines.scoring import WIN_RATE
from ...envs.core.spec import GAMES
from ...envs.errors import printable
from ..config import VARIANT
from ..intervals import FEWEST_GAMES
from ..running.folder import RunFolder
from ..running.manifest import Manifest
from ..running.schedule import Schedule
from .charts import Chart, Line, draw
from .entries import argument_text, bracketed, place_text, played_text, setting_text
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
    """What the page shows of one study."""

    name: str
    played: str
    points: list[Comparison]
    summaries: list[ResultTable]
    tables: list[ResultTable]
    details: list[ResultTable]
    charts: dict[str, Chart]
    """By their files in the run folder, as are its learning curves."""
    curves: dict[str, Chart]


class ReportPage:
    def __init__(
        self,
        schedule: Schedule,
        comparisons: list[Comparison],
        folder: RunFolder,
        manifest: Manifest,
        sweeps: list[dict[str, Any]],
        curves: Mapping[str, Sequence[Chart]] | None = None,
    ) -> None:
        """`curves` has the learning curves of each study, by its name."""
        self.config = schedule.config
        self.comparisons = comparisons
        self.failures = folder.failures
        self.manifest = manifest
        self.sweeps = sweeps
        self.pictures: dict[str, Callable[[], str]] = {}
        """By file, what draws each chart. That is slow, and a finished run has them already."""
        studies = grouped(comparisons, lambda each: each.point.study.name)
        self.chapters = [
            self._chapter(name, study, (curves or {}).get(name, ()))
            for name, study in studies.items()
        ]

    def html(self) -> str:
        return _render("report.html", **vars(self))

    def _chapter(self, name: str, study: list[Comparison], curves: Sequence[Chart]) -> Chapter:
        game = study[0].point.study.game
        charts = [*islice(_grid_charts(study), _MOST_GRID_CHARTS), *_game_charts(study)]
        chapter = Chapter(
            name=name,
            played=played_text(study[0].point.study),
            points=study,
            summaries=list(summaries(study)),
            tables=list(study_tables(study)),
            details=list(map(full_table, study)) if len(study) > 1 else [],
            charts=self._filed(charts, game),
            curves=self._filed(curves, game),
        )
        for summary in chapter.summaries:
            drawing = partial(_render, "summary.svg", name=name, summary=summary)
            self.pictures[self._file(f"ranking {summary.columns[0]}")] = drawing
        return chapter

    def _filed(self, charts: Sequence[Chart], game: str) -> dict[str, Chart]:
        """Those that have a line to draw, by their files."""
        # An agent keeps its colour through all the studies of games with the same score.
        score, bounds = GAMES[game].score, GAMES[game].part("scoring").bounds
        family = [each for each in self.comparisons if GAMES[each.point.study.game].score == score]
        files = {}
        for chart in charts:
            if any(len(line.points) > 1 for line in chart.lines):
                file = self._file(chart.caption)
                agents = agents_of(family) + [line.agent for line in chart.lines]
                files[file] = chart
                self.pictures[file] = cache(partial(draw, chart, agents, bounds))
        return files

    def _file(self, caption: str) -> str:
        title = caption.partition(";")[0]
        words = re.findall("[a-z0-9]+", title.lower().replace("'", ""))
        return f"charts/{len(self.pictures) + 1:02}-{'-'.join(words)[:60].rstrip('-')}.svg"


def _render(template: str, **context: Any) -> str:
    functions = bar, bracketed, descriptions, json.dumps, place_text, printable, setting_text
    helpers = {function.__name__: function for function in functions}
    return _templates().get_template(template).render(helpers | context, fewest=FEWEST_GAMES)


@cache
def _templates() -> Environment:
    """Kept, since compiling them takes longer than a small run does."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    return environment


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


def _game_charts(study: list[Comparison]) -> Iterator[Chart]:
    for each in study:
        where = bracketed(place_text(each.point)) + _caveat([each])
        yield from (chart._replace(caption=chart.caption + where) for chart in each.charts)


def _caveat(points: list[Comparison]) -> str:
    bounded = [each.point.reference for each in points if each.reference_kind == UPPER_BOUND]
    return f"; the {bounded[0]} is only a bound" if bounded else ""
