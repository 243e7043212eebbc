"""A study in a few sentences and a ranking, which the terminal and the page both open with."""

import math
from collections.abc import Iterator

from ...baselines.scoring import WIN_RATE
from ..config import VARIANT
from ..intervals import Estimate
from .entries import bracketed, entry_of
from .ranking import DIGITS, Standing, overall, ranked
from .results import BEST_KNOWN, OPTIMUM, Comparison
from .tables import (
    KINDS,
    ResultTable,
    figure_entry,
    gap_entry,
    grouped,
    kinds_text,
    player_notes,
    varied,
)


def summaries(study: list[Comparison]) -> Iterator[ResultTable]:
    """One, unless the points differ in measure or variant. Its notes are the verdict."""
    groups = grouped(study, lambda each: (each.measure, each.point.place.get(VARIANT, "")))
    for (measure, variant), points in groups.items():
        standings, heading = ranked(points), points[0].heading(measure)
        best = next((row.agent for row in standings if row.rank), "")
        rows = [
            row.showing(
                figure_entry(points, row.agent, row.figure, measure),
                gap_entry(points, row.agent, row.behind),
                entry_of(overall(c.behind(row.agent, best) for c in points), measure, signed=True),
            )
            for row in standings
            if row.figure
        ]
        over = f", averaged over each {' and '.join(axes)}" if (axes := varied(points)) else ""
        better = "more" if points[0].higher_is_better(measure) else "fewer"
        title = f"{heading.capitalize()}{bracketed(str(variant))}{over}; {better} is better"
        notes = [*_verdict(points, rows)] if best else []
        if missing := [row.agent for row in standings if not row.figure and not row.role]:
            notes.append(f"Left out, as cells failed: {', '.join(missing)}.")
        yield ResultTable(
            title, [heading, "behind", "behind the best"], rows, notes + player_notes(points)
        )


def bar(summary: ResultTable, row: Standing) -> list[float]:
    """Its figure and the ends of its interval, as shares of the chart's width."""
    width = max(end for each in summary.rows for end in _ends(each)) or 1
    return [end / width for end in _ends(row)]


def _ends(row: Standing) -> list[float]:
    """An interval that is missing has no width."""
    assert row.figure is not None
    return [end if math.isfinite(end) else row.figure.value for end in row.figure[:3]]


def _verdict(points: list[Comparison], rows: list[Standing]) -> Iterator[str]:
    (best, *others), measure = [row for row in rows if row.rank], points[0].measure
    score = f"{best.entries[0].text} {points[0].heading(measure)}"
    tied, close, beaten, unsure = [best.agent], [], [], False
    for other in others:
        lead = other.entries[2].estimate
        assert lead is not None
        if _sign(lead):
            beaten.append(f", {_amount(lead, measure)} ahead of {other.agent}")
        elif lead.exact:
            tied.append(other.agent)
        else:
            close.append(f"{other.agent} ({_amount(lead, measure)})")
            unsure |= bool(lead.why_none)
    names = ", ".join(tied[:-1]) + " and " * (len(tied) > 1) + tied[-1]
    if not others:
        yield f"{names}, the only player, has {score}."
    elif close:
        yield f"No clear winner: {names} {'have' if tied[1:] else 'has'} {score},"
        doubt = "may be chance" if unsure else "is within the margin of error"
        yield f"but the lead over {' and '.join(close)} {doubt}."
    else:
        yield f"{names} {'tie for' if tied[1:] else 'is'} best, with {score}{''.join(beaten[:1])}."
    yield from _against_reference(points, best, tied)
    for row in rows:
        if points[0].is_bound(row.agent) and row.agent != points[0].point.reference:
            kind = points[0].results[row.agent].kind
            yield f"The {row.agent} is not a player, but {KINDS.get(kind, kind)}."


def _against_reference(points: list[Comparison], best: Standing, tied: list[str]) -> Iterator[str]:
    references = {each.point.reference for each in points}
    kinds = [each.reference_kind for each in points]
    if references <= set(tied):
        if (proven := kinds.count(OPTIMUM)) == len(kinds):
            yield "That is the optimum: no player can do better."
        elif proven:
            yield f"It is the best known, and the optimum in {proven} of {len(kinds)} settings."
        elif BEST_KNOWN in kinds:
            yield "That is the best known; no optimum is proven here."
    elif gap := best.behind:
        amount = _amount(gap, points[0].measure)
        level = "level with" if gap.exact else f"within the margin of error ({amount}) of"
        if gap.why_none:
            level = f"{amount} {'ahead of' if gap.value < 0 else 'behind'}"
        relation = {1: f"{amount} behind", -1: f"{amount} ahead of", 0: level}[_sign(gap)]
        added = "" if references <= set(points[0].point.study.agents) else "added "
        yield f"That is {relation} the {added}reference, {kinds_text(points)}."


def _sign(difference: Estimate) -> int:
    """0 unless the whole interval lies on one side."""
    return (round(difference.low, DIGITS) > 0) - (round(difference.high, DIGITS) < 0)


def _amount(difference: Estimate, measure: str) -> str:
    shown = entry_of(difference, measure, signed=True)
    amount, *unit = shown.text.lstrip("+-").split()
    if difference.exact and not float(amount):
        amount = "under 0.1" if measure == WIN_RATE else "under 0.01"
    return " ".join(filter(None, [amount, shown.reach, *unit]))
