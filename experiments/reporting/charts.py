"""Line charts with their intervals, as SVG pictures that a page can hold."""

import base64
import io
import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ...envs.errors import printable
from ..intervals import Estimate

Line = Mapping[float, Estimate]

# Paul Tol's colours, which stay apart for colour-blind readers; markers do the same in print.
_COLOURS = (
    *("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377"),
    *("#ee7733", "#332288", "#44aa99", "#882255", "#999999"),
)
_MARKERS = "os^Dv<>PXhp*"
_LONGEST_LABEL = 28
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#8a919c",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica Neue", "Arial"],
    "font.size": 9,
    # The browser draws the text, in any script, and users' dollar signs are not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "guessgym",
}


class Chart(NamedTuple):
    caption: str
    x_label: str
    y_label: str
    lines: Mapping[str, Line]
    ticks: Sequence[str] = ()
    """The labels of x = 0, 1, 2 and so on, where x is not a quantity."""


def draw(chart: Chart, agents: Sequence[str], bounds: Collection[str] = ()) -> str:
    """A data URL. An agent's place in `agents` decides its colour."""
    content = io.BytesIO()
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(chart, agents, bounds).savefig(content, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"


def _figure(chart: Chart, agents: Sequence[str], bounds: Collection[str]) -> Figure:
    labels = list(map(_label, chart.lines))
    most_columns = 4 if max(map(len, labels)) <= 16 else 2
    legend_rows = math.ceil(len(labels) / most_columns)
    height = 3.3 + 0.2 * legend_rows
    figure = Figure(figsize=(5.6, height))
    figure.subplots_adjust(left=0.11, right=0.98, top=0.97, bottom=1 - 2.75 / height)
    axes = figure.subplots()
    handles = []
    for name, line in chart.lines.items():
        x, number = sorted(line), agents.index(name)
        values, lows, highs, _ = zip(*(line[at] for at in x), strict=True)
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        style = {"color": colour, "marker": marker, "markersize": 3.2, "linewidth": 1.3}
        if name in bounds:
            style = {"color": "black", "linestyle": "--", "linewidth": 1.2, "zorder": 3}
        handles += axes.plot(x, values, **style)  # type: ignore[arg-type]
        axes.fill_between(x, lows, highs, color=colour, alpha=0.14, linewidth=0)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.grid(color="#e6e8ec")
    axes.set_axisbelow(True)
    everywhere = {at for line in chart.lines.values() for at in line}
    if chart.ticks:
        axes.set_xticks(range(len(chart.ticks)), list(map(_label, chart.ticks)))
    elif all(float(at).is_integer() for at in everywhere):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if chart.y_label.startswith("wins"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    columns = math.ceil(len(labels) / legend_rows)
    figure.legend(handles, labels, loc="lower center", ncols=columns, frameon=False, fontsize=8.5)
    return figure


def _label(text: str) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
