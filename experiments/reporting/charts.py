"""Line charts with their intervals, as SVG."""

import io
import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType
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
_GREY = "#555e6c"
_LONGEST_LABEL = 28
# Of a chart's height. Levels that are closer than this share a label.
_LABEL_HEIGHT = 0.055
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


class SecondAxis(NamedTuple):
    """Another reading of the heights, on the right."""

    label: str
    at_zero: float
    slope: float


class Chart(NamedTuple):
    caption: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    percent: bool = False
    log_if_wide: bool = False
    levels: Mapping[str, float] = MappingProxyType({})
    """By name, what is the same at every x, such as a baseline's score."""
    second_axis: SecondAxis | None = None


def draw(chart: Chart, agents: Sequence[str], bounds: Collection[str]) -> str:
    """An agent's place in `agents` decides its colour."""
    with _styled_figure() as picture:
        keys = _plot(picture.subplots(), chart, agents, bounds)
        height = 3.3 + 0.2 * _add_legend(picture, keys)
        picture.set_size_inches(5.6, height)
        right = 0.88 if chart.second_axis else 0.98
        picture.subplots_adjust(left=0.125, right=right, top=0.97, bottom=1 - 2.75 / height)
        return _svg(picture)


def draw_together(charts: Mapping[str, Chart]) -> str:
    """In two columns, each under its title, with one legend."""
    agents = list(dict.fromkeys(line.agent for chart in charts.values() for line in chart.lines))
    rows = math.ceil(len(charts) / 2)
    keys: dict[str, Any] = {}
    with _styled_figure() as picture:
        picture.set_size_inches(9.2, 0.4 + 2.9 * rows)
        picture.set_layout_engine("constrained", wspace=0.06, hspace=0.05)
        for number, (title, chart) in enumerate(charts.items(), 1):
            axes = picture.add_subplot(rows, 2, number)
            axes.set_title(_label(title, longest=50), loc="left", fontsize=10, fontweight="bold")
            keys |= _plot(axes, chart, agents, bounds=())
        _add_legend(picture, keys, place="outside lower center")
        return _svg(picture)


@contextmanager
def _styled_figure() -> Iterator[Any]:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure()


def _svg(picture: Any) -> str:
    content = io.StringIO()
    picture.savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()


def _plot(
    axes: Any, chart: Chart, agents: Sequence[str], bounds: Collection[str]
) -> dict[str, Any]:
    """Gives the keys of the legend, by their labels."""
    lines = [line for line in chart.lines if line.points]
    everywhere = list(dict.fromkeys(x for line in lines for x in line.points))
    is_named = any(isinstance(x, str) for x in everywhere)
    places = {x: number if is_named else x for number, x in enumerate(everywhere)}
    variants = dict.fromkeys(line.variant for line in chart.lines)
    dashes = {variant: _DASHES[number % len(_DASHES)] for number, variant in enumerate(variants)}
    keys: dict[str, Any] = {}
    for agent, points, variant in lines:
        rows = sorted((places[at], *estimate[:3]) for at, estimate in points.items())
        x, values, lows, highs = zip(*rows, strict=True)
        number = agents.index(agent)
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        style: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": dashes[variant]}
        if agent in bounds:
            dash = dashes[variant] if variant else "--"
            style = {"color": "black", "linestyle": dash, "zorder": 3}
        keys.setdefault(agent, *axes.plot(x, values, **style))
        axes.fill_between(x, lows, highs, color=colour, alpha=0.14, linewidth=0)
    for variant in filter(None, variants):
        keys.setdefault(variant, *axes.plot([], [], color=_GREY, linestyle=dashes[variant]))
    _mark_x(axes, chart, places, is_named)
    _mark_y(axes, chart)
    _add_levels(axes, chart.levels)
    return keys


def _mark_x(axes: Any, chart: Chart, places: Mapping[Any, float], is_named: bool) -> None:
    from matplotlib import ticker

    axes.set_xlabel(chart.x_label)
    if is_named:
        axes.set_xticks(list(places.values()), list(map(_label, places)))
    elif chart.log_if_wide and 0 < 100 * min(places) <= max(places):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,g}")
    elif all(float(x).is_integer() for x in places):
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))


def _mark_y(axes: Any, chart: Chart) -> None:
    from matplotlib import ticker

    axes.set_ylabel(chart.y_label)
    sides = [axes]
    if second := chart.second_axis:
        there_and_back = (
            lambda height: second.at_zero + second.slope * height,
            lambda reading: (reading - second.at_zero) / second.slope,
        )
        sides.append(axes.secondary_yaxis("right", there_and_back, ylabel=second.label))
    for side in sides if chart.percent else ():
        side.yaxis.set_major_formatter(ticker.PercentFormatter(1))


def _add_levels(axes: Any, levels: Mapping[str, float]) -> None:
    """Each is named on its line, at the end that the curves keep further from."""
    curves = [line.get_ydata() for line in axes.lines if len(line.get_ydata())]
    for height in levels.values():
        axes.axhline(height, color=_GREY, linestyle=(0, (4, 3)), linewidth=0.8, zorder=1.5)
    low, high = axes.get_ylim()
    for height, names in _close_together(levels, _LABEL_HEIGHT * (high - low)).items():
        room_left = min(abs(curve[0] - height) for curve in curves)
        room_right = min(abs(curve[-1] - height) for curve in curves)
        x, side = (0.01, "left") if room_left > room_right else (0.99, "right")
        axes.text(
            x,
            height,
            _label(", ".join(names), longest=50),
            transform=axes.get_yaxis_transform(),
            horizontalalignment=side,
            verticalalignment="center",
            color=_GREY,
            fontsize=8,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85},
        )


def _close_together(levels: Mapping[str, float], reach: float) -> dict[float, list[str]]:
    """By the lowest of each group, its names from the lowest up."""
    groups: dict[float, list[str]] = {}
    lowest = -math.inf
    for name in sorted(levels, key=levels.__getitem__):
        if levels[name] - lowest > reach:
            lowest = levels[name]
        groups.setdefault(lowest, []).append(name)
    return groups


def _add_legend(picture: Any, keys: Mapping[str, Any], place: str = "lower center") -> int:
    """Gives the number of its rows."""
    labels = list(map(_label, keys))
    most_columns = 4 if max(map(len, labels)) <= 16 else 2
    rows = math.ceil(len(labels) / most_columns)
    columns = math.ceil(len(labels) / rows)
    picture.legend(keys.values(), labels, loc=place, ncols=columns, frameon=False, fontsize=8.5)
    return rows


def _label(text: object, longest: int = _LONGEST_LABEL) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
