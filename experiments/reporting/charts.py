"""Line charts with their intervals, as SVG."""

import io
import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...envs.errors import printable
from ..intervals import Estimate

# Paul Tol's colours, which stay apart for colour-blind readers; markers do the same in print.
_COLOURS = (
    *("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377"),
    *("#ee7733", "#332288", "#44aa99", "#882255", "#999999"),
)
_MARKERS = "os^Dv<>PXhp*"
_DASHES = ("-", "--", ":", "-.")
_LONGEST_LABEL = 28
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#8a919c",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica Neue", "Arial"],
    "font.size": 9,
    "grid.color": "#e6e8ec",
    "lines.linewidth": 1.3,
    "lines.markersize": 3.2,
    # The browser draws the text, in any script, and users' dollar signs are not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "guessgym",
}


class Line(NamedTuple):
    agent: str
    points: Mapping[Any, Estimate]
    """By x: a quantity, or else text."""
    variant: str = ""


class Chart(NamedTuple):
    caption: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    percent: bool = False
    log_if_wide: bool = False


def draw(chart: Chart, agents: Sequence[str], bounds: Collection[str]) -> str:
    """An agent's place in `agents` decides its colour."""
    import matplotlib as mpl

    content = io.StringIO()
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _plotted(chart, agents, bounds).savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()


def _plotted(chart: Chart, agents: Sequence[str], bounds: Collection[str]) -> Any:
    from matplotlib import figure, ticker

    picture: Any = figure.Figure()
    axes = picture.subplots()
    everywhere = list(dict.fromkeys(x for line in chart.lines for x in line.points))
    named = any(isinstance(x, str) for x in everywhere)
    places = {x: number if named else x for number, x in enumerate(everywhere)}
    variants = list(dict.fromkeys(line.variant for line in chart.lines))
    keys: dict[str, Any] = {}
    for agent, points, variant in filter(lambda line: line.points, chart.lines):
        rows = sorted((places[at], *estimate[:3]) for at, estimate in points.items())
        (x, values, lows, highs), number = zip(*rows, strict=True), agents.index(agent)
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        dash = _DASHES[variants.index(variant) % len(_DASHES)]
        style: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": dash}
        if agent in bounds:
            style = {"color": "black", "linestyle": dash if variant else "--", "zorder": 3}
        keys.setdefault(agent, *axes.plot(x, values, **style))
        axes.fill_between(x, lows, highs, color=colour, alpha=0.14, linewidth=0)
    for variant, dash in zip(filter(None, variants), _DASHES * len(variants), strict=False):
        keys.setdefault(variant, *axes.plot([], [], color="#555e6c", linestyle=dash))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if named:
        axes.set_xticks(list(places.values()), list(map(_label, places)))
    elif chart.log_if_wide and 0 < 100 * min(places) <= max(places):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,g}")
    elif all(float(x).is_integer() for x in places):
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    if chart.percent:
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    labels = list(map(_label, keys))
    legend_rows = math.ceil(len(labels) / (4 if max(map(len, labels)) <= 16 else 2))
    columns, height = math.ceil(len(labels) / legend_rows), 3.3 + 0.2 * legend_rows
    picture.legend(
        keys.values(), labels, loc="lower center", ncols=columns, frameon=False, fontsize=8.5
    )
    picture.set_size_inches(5.6, height)
    picture.subplots_adjust(left=0.125, right=0.98, top=0.97, bottom=1 - 2.75 / height)
    return picture


def _label(text: object) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
