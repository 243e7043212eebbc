"""The error that a user's mistake raises, the checks that raise it, and safe text for it."""

import difflib
import importlib.util
import reprlib
import traceback
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from pathlib import Path

import numpy as np

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


class GuessGymError(ValueError):
    """Bad input. The message is one line that names the cause."""


class GuessGymWarning(UserWarning):
    """Something that a user should know, though the work goes on."""


class MissingExtraError(GuessGymError, ImportError):
    """An optional dependency is not installed."""


def quoted(value: object) -> str:
    """Users' input for a message: short, on one line, and with control characters escaped."""
    return _SHORT.repr(value)


def a_few(values: Iterable[object], most: int = 5) -> str:
    listed = list(values)
    shown = ", ".join(quoted(value) for value in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


def did_you_mean(value: object, known: Collection[str], cutoff: float = 0.6) -> str:
    close = difflib.get_close_matches(str(value)[:80], known, 1, cutoff)
    return f" (did you mean {quoted(close[0])}?)" if close else ""


def unknown(what: str, value: object, known: Collection[str]) -> GuessGymError:
    hint = did_you_mean(value, known)
    return GuessGymError(f"unknown {what} {quoted(value)}{hint}; choose from {a_few(known, 24)}")


def no_optimum(where: str, cure: str) -> GuessGymError:
    return GuessGymError(f"no optimum is known {where}; {cure}")


def exited(role: str, stop: BaseException) -> GuessGymError:
    """Left alone, a player's `sys.exit(0)` would pass for the success of the whole job."""
    frames = traceback.extract_tb(stop.__traceback__)
    last = next(frame for frame in reversed(frames) if "sitebuiltins" not in frame.filename)
    place = f"line {last.lineno} of {Path(last.filename).name}"
    return GuessGymError(f"the {role} raised {type(stop).__name__}: {stop} ({place})")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)
    return value


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    value = value.item() if isinstance(value, np.ndarray) and not value.ndim else value
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if lowest <= number and (highest is None or number <= highest):
            return number
    span = f"of at least {lowest:,}" if highest is None else f"from {lowest:,} to {highest:,}"
    raise GuessGymError(f"{name} must be a whole number {span}, not {quoted(value)}")


def probability(name: str, value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1:
        return float(value)
    raise GuessGymError(f"{name} must be a number from 0 to 1, not {quoted(value)}")


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise GuessGymError(f"{name} must be true or false, not {quoted(value)}")
    return bool(value)


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"{module} is not installed; it comes with guessgym's {extra} extra: "
                f'run pip install ".[{extra}]" in the guessgym checkout'
            )


def printable(text: object) -> str:
    """The text with its control characters spelt out."""
    kept = "\n\u200c\u200d"  # Persian spelling and emoji need the two joiners.
    return "".join(c if c.isprintable() or c in kept else repr(c)[1:-1] for c in str(text))
