"""report.html: one file that needs nothing else, and runs no script."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...agents.training.curve import headline
from ...envs.core.spec import GAMES
from ..intervals import Estimate, Sample, mean
from ..running.folder import RunFolder
from ..running.manifest import Manifest
from ..running.plan import Plan
from ..running.trainings import read_curve
from .charts import Chart, Line, draw
from .ranking import agents_of
from .results import FEWEST_FOR_A_CURVE, UPPER_BOUND, Comparison
from .summary import summaries
from .tables import (
    axis_of,
    by_study,
    descriptions,
    full_table,
    place_text,
    setting_text,
    slices,
    summary_tables,
)

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_GRID_CHARTS = 12
_TRANSCRIPTS_SHOWN = 3
_LOSING, _EVEN, _WINNING = np.array([(230, 140, 90), (248, 248, 246), (96, 158, 208)])


def render_page(
    plan: Plan,
    comparisons: list[Comparison],
    folder: RunFolder,
    manifest: Manifest,
    failures: Mapping[str, str],
) -> str:
    """`failures` has a line for each failed cell, by its key."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["heat"] = _heat
    # An agent keeps its colour through all the studies of games with the same score.
    families = {
        score: agents_of([c for c in comparisons if _score(c) == score])
        for score in map(_score, comparisons)
    }
    curves = [
        (chart.caption, draw(chart, families.get(score, []) + list(chart.lines)))
        for score, chart in _learning_charts(plan, folder, failures)
    ]
    return environment.get_template("report.html").render(
        config=plan.config,
        studies=[_section(s, families[_score(s[0])]) for s in by_study(comparisons)],
        learning_curves=curves,
        failures=list(dict.fromkeys(failures.values())),
        episodes=sum(result.episodes for each in comparisons for result in each.players),
        manifest=manifest,
        fewest=FEWEST_FOR_A_CURVE,
        resolved=json.dumps(manifest.config, indent=2, ensure_ascii=False),
    )


def _score(comparison: Comparison) -> str:
    return GAMES[comparison.point.study.game].score


def _section(comparisons: list[Comparison], agents: list[str]) -> dict[str, Any]:
    study = comparisons[0].point.study
    charts = [*list(_grid_charts(comparisons))[:_MOST_GRID_CHARTS], *_curves(comparisons[0])]
    settings = [study.game, *(place_text({name: value}) for name, value in study.env.items())]
    settings.append(f"{study.episodes:,} games drawn" if study.episodes else "every case once")
    for count, what in ((len(study.seeds), "seeds"), (len(study.split_seeds or ()), "splits")):
        settings += [f"{count} {what}"] * (count > 1)
    return {
        "study": study,
        "settings": settings,
        "summaries": summaries(comparisons),
        "players": descriptions(comparisons),
        "tables": summary_tables(comparisons),
        "details": list(map(full_table, comparisons)) if len(comparisons) > 1 else [],
        "charts": [
            (c.caption, draw(c, agents, comparisons[0].point.scoring.bounds))
            for c in charts
            if _has_a_line(c)
        ],
        "transcripts": [
            (result.agent, number, game)
            for result in comparisons[0].players
            for number, game in enumerate(result.transcripts[:_TRANSCRIPTS_SHOWN], 1)
        ],
        "replays": [
            (result.agent, place_text(each.point.place), result.replay)
            for each in comparisons
            for result in each.players
            if result.replay
        ],
    }


def _has_a_line(chart: Chart) -> bool:
    return any(len(line) > 1 for line in chart.lines.values())


def _grid_charts(study: list[Comparison]) -> Iterator[Chart]:
    axis = axis_of(study)
    if axis is None or axis == "opponent":
        return
    for shared, points in slices(study).items():
        values = [each.point.place[axis] for each in points]
        numeric = all(type(value) in (int, float) for value in values)
        lines: dict[str, dict[float, Estimate]] = {}
        for x, each in zip(values if numeric else range(len(values)), points, strict=True):
            for result in each.results.values():
                lines.setdefault(result.agent, {})[x] = result.figures[each.measure]
        heading = points[0].heading(points[0].measure)
        caption = f"{heading.capitalize()} by {axis}" + (f" ({shared})" if shared else "")
        caption += _caveat(points)
        yield Chart(caption, axis, heading, lines, () if numeric else [*map(setting_text, values)])


def _curves(comparison: Comparison) -> Iterator[Chart]:
    place = place_text(comparison.point.place)
    where, results = f" ({place})" if place else "", comparison.results.values()
    where += _caveat([comparison])
    for caption, x_label, y_label, _ in comparison.point.scoring.curves():
        lines: dict[str, Line] = {r.agent: dict(r.curves[caption].items()) for r in results}
        yield Chart(caption + where, x_label, y_label, {k: v for k, v in lines.items() if v})


def _caveat(points: list[Comparison]) -> str:
    bounded = [each.point.reference for each in points if each.reference_kind == UPPER_BOUND]
    return f"; the {bounded[0]} is only a bound" if bounded else ""


def _learning_charts(
    plan: Plan, folder: RunFolder, failures: Mapping[str, str]
) -> Iterator[tuple[str, Chart]]:
    runs: dict[tuple[str, str], dict[str, list[list[dict[str, str]]]]] = {}
    for training in plan.trainings:
        if training.key not in failures:
            curve = read_curve(folder.cell(training.key))
            measure = headline({name: value for name, value in curve[0].items() if value})
            agents = runs.setdefault((training.config.game, measure), {})
            agents.setdefault(training.label, []).append(curve)
    for (game, measure), agents in runs.items():
        lines = {agent: _mean_curve(curves, measure) for agent, curves in agents.items()}
        chart = Chart(
            game,
            "training steps",
            f"{'wins' if measure == 'win_rate' else measure.replace('_', ' ')} in validation",
            lines,
        )
        yield GAMES[game].score, chart


def _mean_curve(curves: list[list[dict[str, str]]], measure: str) -> Line:
    """Every seed meets the same validation games, so only the seeds are a sample."""
    values = np.array([[float(row[measure]) for row in curve] for curve in curves])
    most = 1 if measure == "win_rate" else math.inf
    return {
        float(row["steps"]): mean(Sample(values[:, [step]], False, math.inf, most))
        for step, row in enumerate(curves[0])
    }


def _heat(win_rate: float) -> str:
    end, strength = _WINNING if win_rate > 0.5 else _LOSING, abs(2 * win_rate - 1) ** 0.75
    return "#{:02x}{:02x}{:02x}".format(*np.rint(_EVEN + strength * (end - _EVEN)).astype(int))
