"""Results as tables of text, which the terminal and the page both show."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...agents.language.model import usage_note
from ...baselines.scoring import WIN_RATE
from ...envs.errors import a_few
from ..intervals import Estimate
from .ranking import Standing, agents_of, ranked
from .results import LOWER_BOUND, UPPER_BOUND, Comparison, Result

KINDS = {
    "optimum": "the optimum",
    "best known": "the best known player",
    "chosen": "as the config asks",
    "worst-case optimum": "what a player can guarantee against any adversary",
    UPPER_BOUND: "a guarantee against any adversary, and a better one may exist",
    LOWER_BOUND: "proven: no player does better, and none may reach it",
}
_EXACT = "exact"


class Entry(NamedTuple):
    text: str
    interval: str = ""
    """The word "exact", or the interval's ends."""
    reach: str = ""
    """The interval in short, as "±" and its longer side; empty where the figure is exact."""
    gap: str = ""
    heat: float | None = None
    """A win rate, for the colour of a round robin's square."""
    rank: str = ""
    role: str = ""
    """In the entry that names a row, these two are its `Standing`'s."""


class ResultTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[Entry]]
    notes: list[str]


def by_study(comparisons: Iterable[Comparison]) -> list[list[Comparison]]:
    studies: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        studies.setdefault(comparison.point.study.name, []).append(comparison)
    return list(studies.values())


def axis_of(study: list[Comparison]) -> str | None:
    """The grid's first argument that varies, which runs along a table's columns."""
    places = [comparison.point.place for comparison in study]
    return next((name for name in places[0] if places[0][name] != places[-1][name]), None)


def slices(study: list[Comparison]) -> dict[str, list[Comparison]]:
    """The points that differ along the axis alone, by the text of what they share."""
    axis, found = axis_of(study), dict[str, list[Comparison]]()
    for comparison in study:
        shared = {name: v for name, v in comparison.point.place.items() if name != axis}
        found.setdefault(place_text(shared), []).append(comparison)
    return found


def summary_tables(study: list[Comparison]) -> list[ResultTable]:
    axis = axis_of(study)
    if axis is None:
        return [full_table(study[0])]
    tables = []
    for shared, points in slices(study).items():
        tables.append(_grid_table(shared, axis, points))
        if axis == "opponent" and (mirrors := _first_mover_table(shared, points)).rows:
            tables.append(mirrors)
    return tables


def full_table(comparison: Comparison) -> ResultTable:
    point, measure = comparison.point, comparison.measure
    results = list(comparison.results.values())
    names = list(dict.fromkeys([measure, *point.scoring.columns()]))
    published = any(result.published is not None for result in results)
    columns = ["agent", "episodes", *(comparison.heading(name) for name in names), "gap"]
    rows = []
    for row in ranked([comparison]):
        if (result := comparison.results.get(row.agent)) is None:
            rows.append([name_entry(row), Entry("failed")])
            continue
        figures = [figure_entry([comparison], row.agent, result.figures.get(n), n) for n in names]
        is_reference = result is comparison.reference
        gap = Entry("reference") if is_reference else entry_of(row.behind, measure, signed=True)
        claim = "" if result.published is None else _claim(result.published, measure)
        episodes = "" if comparison.is_bound(row.agent) else f"{result.episodes:,}"
        rows.append([name_entry(row), Entry(episodes), *figures, gap, *[Entry(claim)] * published])
    notes = _notes([comparison])
    if published and point.study.published:
        notes.append(f"Published: {point.study.published.source}.")
    return ResultTable(place_text(point.place), columns + ["published"] * published, rows, notes)


def place_text(place: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {setting_text(value)}" for name, value in place.items())


def setting_text(value: Any) -> str:
    if isinstance(value, list):
        is_span = all(isinstance(end, int) for end in value)
        return " to ".join(map(str, value)) if is_span else a_few(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _grid_table(shared: str, axis: str, points: list[Comparison]) -> ResultTable:
    measures = " or ".join(dict.fromkeys(each.heading(each.measure) for each in points))
    along = "against each opponent" if axis == "opponent" else f"by {axis}"
    title = f"{measures.capitalize()} {along}" + (f" ({shared})" if shared else "")
    rows, one_measure = [], len({each.measure for each in points}) == 1
    for row in ranked(points):
        mean = figure_entry(points, row.agent, row.figure, points[0].measure)
        mean = mean._replace(gap=_gap(points, row.agent, row.behind))
        squares = (_square(each, row.agent, axis) for each in points)
        rows.append([name_entry(row), *[mean] * one_measure, *squares])
    notes = _notes(points)
    claims = [
        f"{result.agent} at {place_text(each.point.place)}".replace("at opponent =", "against")
        + f" {_claim(result.published, each.measure)}"
        for each in points
        for result in each.players
        if result.published is not None
    ]
    if claims and (published := points[0].point.study.published):
        notes.append(f"Published ({published.source}): {'; '.join(claims)}.")
    columns = [setting_text(comparison.point.place[axis]) for comparison in points]
    return ResultTable(title, ["agent", *["overall"] * one_measure, *columns], rows, notes)


def _square(comparison: Comparison, agent: str, axis: str) -> Entry:
    result, measure = comparison.results.get(agent), comparison.measure
    if result is None:
        return Entry("failed" if agent in agents_of([comparison]) else "")
    figure, gap = result.figures[measure], _gap([comparison], agent, comparison.behind(agent))
    heat = figure.value if axis == "opponent" and measure == WIN_RATE else None
    return figure_entry([comparison], agent, figure, measure)._replace(gap=gap, heat=heat)


def _gap(points: list[Comparison], agent: str, behind: Estimate | None) -> str:
    if behind is None or any(each.is_bound(agent) for each in points):
        return ""
    if all(each.point.reference == agent for each in points):
        kinds = {each.reference_kind for each in points}
        return kinds.pop() if len(kinds) == 1 else "reference"
    measure = points[0].measure
    return f"gap {_number(behind.value, measure, True)} {_reach(behind, measure)}".strip()


def _first_mover_table(shared: str, points: list[Comparison]) -> ResultTable:
    rows = []
    seats = {
        n: f for c in points for n, f in c.point.scoring.figures().items() if f.group is not None
    }
    mirrors = {each.point.opponent: each.results.get(each.point.opponent or "") for each in points}
    for row in ranked(points):
        if mirror := mirrors.get(row.agent):
            figures = (entry_of(mirror.figures.get(n), n) for n in seats)
            rows.append([Entry(row.agent), *figures])
    title = "The first mover's advantage: wins against itself" + (f" ({shared})" if shared else "")
    return ResultTable(title, ["agent", *(figure.heading for figure in seats.values())], rows, [])


def kinds_text(points: list[Comparison]) -> str:
    """The references of these points, and what each is."""
    kinds: dict[str, dict[str, None]] = {}
    for each in points:
        kind = each.reference_kind
        kinds.setdefault(each.point.reference, {})[KINDS.get(kind, kind)] = None
    return " or ".join(f"{name} ({' or '.join(kind)})" for name, kind in kinds.items())


def _notes(points: list[Comparison]) -> list[str]:
    notes = [f"Gap: how far behind {kinds_text(points)}; a negative gap is a lead."]
    notes *= any(each.point.reference for each in points)
    results: list[Result] = [result for each in points for result in each.players]
    bases: dict[str, dict[str, None]] = {}
    for result in results:
        if result.basis:
            bases.setdefault(result.basis, {})[result.agent] = None
    covered = [
        basis if len(bases) == 1 else f"{basis} for {', '.join(agents)}"
        for basis, agents in bases.items()
    ]
    if covered:
        notes.append(f"95% intervals cover {'; '.join(covered)}.")
    return notes + player_notes(points)


def player_notes(points: list[Comparison]) -> list[str]:
    notes, results = [], [result for each in points for result in each.players]
    for agent in dict.fromkeys(result.agent for result in results if result.seen_test_words):
        counts = sorted({result.seen_test_words for result in results if result.agent == agent})
        span = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
        notes.append(f"{agent} trained on {span} of these test words.")
    for agent in dict.fromkeys(result.agent for result in results if result.transcripts):
        games = [game for result in results if result.agent == agent for game in result.transcripts]
        notes.append(usage_note(agent, games))
    return notes


def descriptions(study: list[Comparison]) -> dict[str, str]:
    """A line about each row, best first."""
    lines = {
        row.agent: row.description.replace("`", "") for each in study for row in each.point.rows
    }
    for each in study:
        for name, kind in each.point.scoring.bounds.items():
            lines[name] = f"No player: {KINDS.get(kind, kind)}."
    return {row.agent: lines[row.agent] or "The config's own agent." for row in ranked(study)}


def name_entry(standing: Standing) -> Entry:
    return Entry(standing.agent, rank=str(standing.rank or ""), role=standing.role)


def figure_entry(points: list[Comparison], agent: str, value: Estimate | None, name: str) -> Entry:
    """Marked where it only bounds the figure that is sought."""
    entry = entry_of(value, name)
    kinds = {each.results[agent].kind for each in points if agent in each.results}
    if value is None or not kinds & {UPPER_BOUND, LOWER_BOUND}:
        return entry
    side = "≥" if points[0].higher_is_better(name) == (UPPER_BOUND in kinds) else "≤"
    interval = "proven bound" if entry.interval == _EXACT else entry.interval
    return entry._replace(text=f"{side} {entry.text}", interval=interval)


def entry_of(estimate: Estimate | None, figure: str, signed: bool = False) -> Entry:
    if estimate is None:
        return Entry("")
    value, low, high = (_number(number, figure, signed) for number in estimate[:3])
    unit = "" if not figure.startswith(WIN_RATE) else " pts" if signed else "%"
    between = " to " if signed else "–"
    interval = _EXACT if estimate.exact else f"{low}{between}{high}"
    return Entry(value + unit, interval, _reach(estimate, figure))


def _reach(estimate: Estimate, figure: str) -> str:
    longer = max(estimate.high - estimate.value, estimate.value - estimate.low)
    return "" if estimate.exact else f"±{_number(longer, figure)}"


def _number(value: float, figure: str, signed: bool = False) -> str:
    scale, digits = (100, 1) if figure.startswith(WIN_RATE) else (1, 2)
    return f"{scale * value:{'+' * signed}z.{digits}f}"


def _claim(value: float, measure: str) -> str:
    return f"{100 * value:g}%" if measure == WIN_RATE else f"{value:g}"
