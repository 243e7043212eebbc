"""A figure as a reader sees it, in the terminal or on the page."""

from typing import Any, NamedTuple

from ...baselines.scoring import WIN_RATE
from ...envs.core.conditions import as_typed
from ...envs.core.spec import GAMES
from ...envs.errors import a_few
from ..config import Study
from ..intervals import Estimate
from ..running.schedule import Point

NO_INTERVAL = "±?"


class Entry(NamedTuple):
    text: str = ""
    estimate: Estimate | None = None
    interval: str = ""
    """The interval's ends, or why it has none."""
    reach: str = ""
    """The interval in short, as "±" and its longer side; empty where the figure is exact."""
    gap: str = ""
    heat: bool = False
    """Whether it is a round robin's square, coloured by its win rate."""

    def __str__(self) -> str:
        return f"{self.text} {self.reach}".strip()

    def marked(self, sign: str, instead_of_exact: str) -> "Entry":
        """For a figure that only comes near the one that is sought."""
        if self.estimate is None:
            return self
        interval = instead_of_exact if self.estimate.exact else self.interval
        estimate = self.estimate._replace(exact=False)
        return self._replace(text=f"{sign} {self.text}", estimate=estimate, interval=interval)


def entry_of(estimate: Estimate | None, figure: str, signed: bool = False) -> Entry:
    if estimate is None:
        return Entry()
    scale, digits = (100, 1) if figure.startswith(WIN_RATE) else (1, 2)
    value, low, high = (f"{scale * n:{'+' * signed}z.{digits}f}" for n in estimate[:3])
    value += "" if scale == 1 else " pts" if signed else "%"
    if estimate.exact:
        return Entry(value, estimate, "exact")
    if estimate.why_none:
        return Entry(value, estimate, "no interval", NO_INTERVAL)
    longer = scale * max(estimate.high - estimate.value, estimate.value - estimate.low)
    return Entry(
        value, estimate, f"{low}{' to ' if signed else '–'}{high}", f"±{longer:.{digits}f}"
    )


def played_text(study: Study) -> str:
    """The game, with its list or board, split, lives and opponent even at their defaults."""
    game = GAMES[study.game]
    conditions = game.conditions(game.part("engine").for_scoring(study.env))
    varying = set(study.axes()).union(*study.variants.values())
    shown = [
        f"{name}={as_typed(value)}" for name, value in conditions.items() if name not in varying
    ]
    shown += [f"each {name}" for name in study.axes()]
    return f"{game.name}: {', '.join(shown)}" if shown else game.name


def place_text(point: Point, *left_out: str) -> str:
    axes = (axis for axis in point.place if axis not in left_out)
    return ", ".join(f"{axis} = {argument_text(point, axis)}" for axis in axes)


def argument_text(point: Point, name: str) -> str:
    """Long lists are cut and weights left out, so values that then read alike are numbered."""
    value, values = (point.study.env | point.place)[name], point.study.grid.get(name, [])
    text = setting_text(value)
    alike = isinstance(value, list | dict) and list(map(setting_text, values)).count(text) > 1
    return f"{text} (value {values.index(value) + 1})" if alike else text


def setting_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(end, int) for end in value):
        return " to ".join(map(str, value))
    if isinstance(value, list | dict):
        return a_few(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def bracketed(text: str) -> str:
    return f" ({text})" if text else ""
