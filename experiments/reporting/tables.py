"""Results as tables of text, which the terminal and the page both show."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ...agents.language.model import usage_note
from ...baselines.scoring import REGRET, WIN_RATE
from ..evaluation import masked_notice
from ..intervals import Estimate
from .entries import NO_INTERVAL, Entry, argument_text, bracketed, entry_of, place_text
from .ranking import Standing, agents_of, ranked
from .results import (
    BEST_KNOWN,
    CHOSEN,
    LOWER_BOUND,
    OPTIMUM,
    OTHER_MEASURE,
    UPPER_BOUND,
    Comparison,
    Result,
    inexact_share,
)

Item = TypeVar("Item")
Key = TypeVar("Key")

KINDS = {
    OPTIMUM: "the optimum",
    BEST_KNOWN: "the best known player",
    CHOSEN: "as the config asks",
    OTHER_MEASURE: "which plays for the reward, and not for this measure",
    "worst-case optimum": "what a player can guarantee against any adversary",
    UPPER_BOUND: "a guarantee against any adversary, and a better one may exist",
    LOWER_BOUND: "a proven limit that no player beats, and that perhaps none reaches",
}


class ResultTable(NamedTuple):
    title: str
    columns: list[str]
    """Of the rows' entries."""
    rows: list[Standing]
    notes: list[str]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def varied(points: list[Comparison]) -> list[str]:
    """The grid's arguments in which they differ. The first runs along a table's columns."""
    places = [each.point.place for each in points]
    return [name for name, value in places[0].items() if any(p[name] != value for p in places)]


def slices(study: list[Comparison], *axes: str) -> dict[str, list[Comparison]]:
    """The points that differ along these axes alone, by the text of what they share."""
    return grouped(study, lambda each: place_text(each.point, *axes))


def is_round_robin(points: list[Comparison], axis: str) -> bool:
    engine = points[0].point.scoring.engine
    return axis == engine.player_argument and any(each.point.opponent for each in points)


def study_tables(study: list[Comparison]) -> Iterator[ResultTable]:
    if not (axes := varied(study)):
        yield full_table(study[0])
    for shared, points in slices(study, axes[0]).items() if axes else ():
        yield _grid_table(shared, axes[0], points)
        if is_round_robin(points, axes[0]) and (mirrors := _first_mover_table(shared, points)).rows:
            yield mirrors


def full_table(comparison: Comparison) -> ResultTable:
    point, measure, points = comparison.point, comparison.measure, [comparison]
    names = list(dict.fromkeys([measure, *point.scoring.columns(), *[REGRET] * point.study.regret]))
    published = any(result.published is not None for result in comparison.results.values())
    rows = []
    for row in ranked(points):
        if (result := comparison.results.get(row.agent)) is None:
            rows.append(row.showing(Entry("failed")))
            continue
        episodes = Entry("" if comparison.is_bound(row.agent) else f"{result.episodes:,}")
        figures = (figure_entry(points, row.agent, result.figures.get(n), n) for n in names)
        gap, claim = gap_entry(points, row.agent, row.behind), Entry(_claim(result, measure))
        rows.append(row.showing(episodes, *figures, gap, *[claim] * published))
    columns = ["episodes", *map(comparison.heading, names), "behind", *["published"] * published]
    notes = _notes(points)
    if published and point.study.published:
        notes.append(f"Published: {point.study.published.source}.")
    return ResultTable(place_text(point), columns, rows, notes)


def _grid_table(shared: str, axis: str, points: list[Comparison]) -> ResultTable:
    measures, races = grouped(points, lambda c: c.heading(c.measure)), is_round_robin(points, axis)
    along = "against each opponent" if races else f"by {axis}"
    title = f"{' or '.join(measures).capitalize()} {along}{bracketed(shared)}"
    rows, has_overall = [], len(measures) == 1
    for row in ranked(points):
        mean = figure_entry(points, row.agent, row.figure, points[0].measure)
        overall = [mean, gap_entry(points, row.agent, row.behind)] * has_overall
        rows.append(row.showing(*overall, *(_square(each, row.agent, races) for each in points)))
    notes, labels = _notes(points), [argument_text(each.point, axis) for each in points]
    claims = [
        f"{result.agent} {'against' if races else f'at {axis} ='} {label} {claim}"
        for label, each in zip(labels, points, strict=True)
        for result in each.players
        if (claim := _claim(result, each.measure))
    ]
    if claims and (published := points[0].point.study.published):
        notes.append(f"Published ({published.source}): {'; '.join(claims)}.")
    return ResultTable(title, [*["overall", "behind"] * has_overall, *labels], rows, notes)


def _square(comparison: Comparison, agent: str, races: bool) -> Entry:
    result, measure, points = comparison.results.get(agent), comparison.measure, [comparison]
    if result is None:
        return Entry("failed" if agent in agents_of(points) else "")
    gap = gap_entry(points, agent, comparison.behind(agent))
    gap = Entry() if comparison.is_bound(agent) else gap
    entry = figure_entry(points, agent, result.figures[measure], measure)
    heat = races and measure == WIN_RATE
    return entry._replace(gap=f"behind {gap}" if gap.estimate else gap.text, heat=heat)


def _first_mover_table(shared: str, points: list[Comparison]) -> ResultTable:
    seats = {
        n: f for c in points for n, f in c.point.scoring.figures().items() if f.group is not None
    }
    mirrors = {each.point.opponent: each.results.get(each.point.opponent or "") for each in points}
    rows = [
        row._replace(rank=None).showing(*(entry_of(mirror.figures.get(n), n) for n in seats))
        for row in ranked(points)
        if (mirror := mirrors.get(row.agent))
    ]
    title = f"The first mover's advantage: wins against itself{bracketed(shared)}"
    return ResultTable(title, [figure.heading for figure in seats.values()], rows, [])


def figure_entry(points: list[Comparison], agent: str, value: Estimate | None, name: str) -> Entry:
    entry, results = entry_of(value, name), _results_of(points).get(agent, [])
    if name == REGRET and any(inexact_share(result.cells) for result in results):
        return entry.marked("≈", "not exact")
    if not (kinds := {result.kind for result in results} & {UPPER_BOUND, LOWER_BOUND}):
        return entry
    side = "≥" if points[0].higher_is_better(name) == (UPPER_BOUND in kinds) else "≤"
    return entry.marked(side, "proven bound")


def gap_entry(points: list[Comparison], agent: str, behind: Estimate | None) -> Entry:
    """The reference has none, and shows what it is."""
    if all(each.point.reference == agent for each in points):
        kinds = {each.reference_kind for each in points}
        # Where it is not proven at every point, it is only the best known.
        kinds = kinds - {OPTIMUM} or kinds
        return Entry("reference" if kinds & {CHOSEN, OTHER_MEASURE} else " or ".join(sorted(kinds)))
    entry = entry_of(behind, points[0].measure, signed=True)
    judged = [each for each in points if (gap := each.gap(agent)) and gap.by_regret]
    sides = (each.results[name] for each in judged for name in (agent, each.point.reference))
    return entry.marked("≈", "") if any(inexact_share(side.cells) for side in sides) else entry


def kinds_text(points: list[Comparison]) -> str:
    """The references of these points, and what each is."""
    texts = []
    for name, group in grouped(points, lambda each: each.point.reference).items():
        kinds = grouped(group, lambda each: each.reference_kind)
        texts.append(f"{name} ({' or '.join(KINDS.get(kind, kind) for kind in kinds)})")
    return " or ".join(texts)


def _notes(points: list[Comparison]) -> list[str]:
    notes = [f"Behind: how much worse a player does than {kinds_text(points)}; below 0 is a lead."]
    notes *= any(each.point.reference for each in points)
    sampled = (result for each in points for result in each.players if result.basis)
    bases = grouped(sampled, lambda result: result.basis)
    covered = [
        f"{basis} for {', '.join(dict.fromkeys(result.agent for result in results))}"
        for basis, results in bases.items()
    ]
    if covered:
        notes.append(f"95% intervals cover {'; '.join(covered if len(bases) > 1 else bases)}.")
    return notes + player_notes(points)


def player_notes(points: list[Comparison]) -> list[str]:
    """What a reader must know before trusting the figures."""
    notes, shares = [], []
    if any(gap.by_regret for each in points for gap in each.differences.values()):
        notes.append("Gaps and ranks come from regret, which leaves out the luck of the draw.")
    for agent, results in _results_of(points).items():
        if any(counts := sorted({result.seen_test_words for result in results})):
            span = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
            notes.append(f"{agent} trained on {span} of these test words.")
        if games := [game for result in results for game in result.transcripts]:
            notes.append(usage_note(agent, games))
        if share := inexact_share([cell for result in results for cell in result.cells]):
            shares.append(f"{100 * share:.2g}% of the moves of {agent}")
    if shares:
        notes.append(f"Regret is not exact (≈): a search was cut short on {', '.join(shares)}.")
    notes += _missing_intervals(points)
    return notes + [f"{notice}." for notice in masked_notices(points)]


def _missing_intervals(points: list[Comparison]) -> Iterator[str]:
    figures = [f for each in points for one in each.results.values() for f in one.figures.values()]
    gaps = [gap.estimate for each in points for gap in each.differences.values()]
    for reason in dict.fromkeys(each.why_none for each in figures + gaps if each.why_none):
        yield f"Where there is no interval ({NO_INTERVAL}), {reason}."


def masked_notices(points: list[Comparison]) -> Iterator[str]:
    for agent, results in _results_of(points).items():
        cells = [cell for result in results for cell in result.cells]
        if masked := sum(cell.masked_moves or 0 for cell in cells):
            yield f"{agent}: {masked_notice(masked, sum(cell.moves for cell in cells))}"


def descriptions(study: list[Comparison]) -> dict[str, str]:
    """A line about each row, best first."""
    lines = {row.agent: row.description for each in study for row in each.point.rows}
    for name, kind in study[0].point.scoring.bounds.items():
        lines[name] = f"No player: {KINDS.get(kind, kind)}."
    for agent, results in _results_of(study).items():
        rivals = {n: None for each in results for cell in each.cells for n in cell.chosen_against}
        if rivals:
            lines[agent] += f" Its best round was chosen against {', '.join(rivals)}."
    return {
        row.agent: lines[row.agent].replace("`", "").strip() or "The config's own agent."
        for row in ranked(study)
    }


def _results_of(points: list[Comparison]) -> dict[str, list[Result]]:
    return {a: [c.results[a] for c in points if a in c.results] for a in agents_of(points)}


def _claim(result: Result, measure: str) -> str:
    if result.published is None:
        return ""
    return f"{100 * result.published:g}%" if measure == WIN_RATE else f"{result.published:g}"
