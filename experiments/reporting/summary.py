"""A study in a sentence and a ranked chart, which the terminal and the page both open with."""

import math
from typing import NamedTuple

from ...baselines.scoring import WIN_RATE
from ..intervals import Estimate
from .ranking import DIGITS, Standing, overall, ranked
from .results import Comparison
from .tables import Entry, entry_of, figure_entry, kinds_text, name_entry, player_notes


class Bar(NamedTuple):
    name: Entry
    figure: Entry
    length: float
    low: float
    high: float
    """These three are shares of the chart's width."""


class Summary(NamedTuple):
    verdict: str
    caption: str
    bars: list[Bar]


def summaries(study: list[Comparison]) -> list[Summary]:
    """One, unless the grid's points differ in what they measure."""
    measures = dict.fromkeys(each.measure for each in study)
    return [_summary([each for each in study if each.measure == name]) for name in measures]


def _summary(points: list[Comparison]) -> Summary:
    first, standings = points[0], ranked(points)
    figures = {standing: standing.figure for standing in standings if standing.figure}
    ends = [end for figure in figures.values() for end in figure[:3] if math.isfinite(end)]
    scale = 1 if first.measure == WIN_RATE else max(ends, default=0) or 1
    bars = [
        Bar(
            name_entry(standing),
            figure_entry(points, standing.agent, figure, first.measure),
            *(min(end / scale, 1) for end in figure[:3]),
        )
        for standing, figure in figures.items()
    ]
    varied = [k for k, v in first.point.place.items() if any(p.point.place[k] != v for p in points)]
    over = f", averaged over each {' and '.join(varied)}" if varied else ""
    better = "more" if first.higher_is_better(first.measure) else "fewer"
    caption = f"{first.heading(first.measure).capitalize()}{over}; {better} is better"
    sentences = _verdict(points, standings)
    if missing := [each.agent for each in standings if not each.figure and not each.role]:
        sentences.append(f"Left out, as cells failed: {', '.join(missing)}.")
    return Summary(" ".join(sentences + player_notes(points)), caption, bars)


def _verdict(points: list[Comparison], standings: list[Standing]) -> list[str]:
    players = [standing for standing in standings if standing.rank]
    if not players:
        return []
    best, measure = players[0], points[0].measure
    score = f"{entry_of(best.figure, measure).text} {points[0].heading(measure)}"
    tied, close, beaten = [best.agent], [], []
    for other in players[1:]:
        lead = overall(each.behind(other.agent, best.agent) for each in points)
        assert lead is not None
        if _sign(lead):
            beaten.append(f", {_amount(lead, measure)} ahead of {other.agent}")
        elif lead.exact:
            tied.append(other.agent)
        else:
            close.append(f"{other.agent} ({_amount(lead, measure)})")
    names = ", ".join(tied[:-1]) + " and " * (len(tied) > 1) + tied[-1]
    if len(players) == 1:
        sentence = f"{names}, the only player, has {score}."
    elif close:
        sentence = f"No clear winner: {names} {'have' if tied[1:] else 'has'} {score}, "
        sentence += f"but the lead over {' and '.join(close)} is within the margin of error."
    else:
        sentence = (
            f"{names} {'tie for' if tied[1:] else 'is'} best, with {score}{''.join(beaten[:1])}."
        )
    return [sentence, *_against_reference(points, best, tied)]


def _against_reference(points: list[Comparison], best: Standing, tied: list[str]) -> list[str]:
    references = {each.point.reference for each in points}
    if references <= set(tied):
        return ["No player can do better."] * all(p.reference_kind == "optimum" for p in points)
    gap, study = best.behind, points[0].point.study
    if gap is None or references <= set(study.agents) - set(points[0].point.scoring.bounds):
        return []
    amount = _amount(gap, points[0].measure)
    level = "level with" if gap.exact else f"within the margin of error ({amount}) of"
    relation = {1: f"{amount} behind", -1: f"{amount} ahead of", 0: level}[_sign(gap)]
    return [f"That is {relation} the added reference, {kinds_text(points)}."]


def _sign(difference: Estimate) -> int:
    """0 unless the whole interval lies on one side."""
    return (round(difference.low, DIGITS) > 0) - (round(difference.high, DIGITS) < 0)


def _amount(difference: Estimate, measure: str) -> str:
    shown = entry_of(difference, measure, signed=True)
    amount, *unit = shown.text.lstrip("+-").split()
    if difference.exact and not float(amount):
        amount = "under 0.1" if measure == WIN_RATE else "under 0.01"
    return " ".join(filter(None, [amount, shown.reach, *unit]))
