"""Who does best over some points of a grid, and by how much."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..intervals import Estimate
from .entries import Entry
from .results import Comparison

# Means of equal totals may differ in their last bits.
DIGITS = 9


class Standing(NamedTuple):
    """An agent's row in a ranking."""

    agent: str
    rank: int | None
    """Equals share one. Only the study's own players have one, if they have a figure."""
    figure: Estimate | None
    """None where it lacks a result at some point, or the points' measures differ."""
    behind: Estimate | None
    role: str
    """Why a row that the study did not enter is there."""
    entries: Sequence[Entry] = ()
    """What a table shows of it."""

    def showing(self, *entries: Entry) -> "Standing":
        return self._replace(entries=entries)


def overall(estimates: Iterable[Estimate | None]) -> Estimate | None:
    """The mean over points.

    They share their games, so their errors need not cancel. The mean of their intervals is wide
    enough even where none do.
    """
    listed = list(estimates)
    if None in listed:
        return None
    values, lows, highs, exact, reasons = zip(*filter(None, listed), strict=True)
    why_none = next(filter(None, reasons), "")
    return Estimate(fmean(values), fmean(lows), fmean(highs), all(exact), why_none)


def agents_of(points: list[Comparison]) -> list[str]:
    return list(dict.fromkeys(row.agent for each in points for row in each.point.rows))


def ranked(points: list[Comparison]) -> list[Standing]:
    """Every row of these points, by its gap, which regret may measure, or else by its figure."""
    first, standings = points[0], []
    for agent in agents_of(points):
        figure = behind = None
        if all(agent in each.results and each.measure == first.measure for each in points):
            figure = overall(each.results[agent].figures[first.measure] for each in points)
            behind = overall(each.behind(agent) for each in points)
        role = "" if agent in first.point.study.agents else "added reference"
        role = "no player" if any(each.is_bound(agent) for each in points) else role
        standings.append(Standing(agent, None, figure, behind, role))

    def cost(row: Standing) -> float:
        sign = -1 if first.higher_is_better(first.measure) else 1
        found = row.behind or (row.figure and row.figure.times(sign))
        return round(found.value, DIGITS) if found else float("inf")

    costs = {row.agent: cost(row) for row in standings if row.figure and not row.role}
    ranks = {one: 1 + sum(other < costs[one] for other in costs.values()) for one in costs}
    return [row._replace(rank=ranks.get(row.agent)) for row in sorted(standings, key=cost)]
