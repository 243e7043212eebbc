"""A game's arguments in short, for saying what was played beside a result."""

import os
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

_MOST_NUMBERS_SHOWN = 4


def in_short(value: Any) -> Any:
    """Fit for JSON. A list is counted and not spelt out, and an object is named by its class."""
    while isinstance(value, tuple) and hasattr(value, "player"):  # With how it is to be played.
        value = value.player
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | Real):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not isinstance(value, Collection):
        return f"a given {type(value).__name__}"
    if 0 < len(value) <= _MOST_NUMBERS_SHOWN and all(isinstance(n, Integral) for n in value):
        return [int(number) for number in value]
    return f"{len(value):,} given"


def as_typed(value: Any) -> str:
    """One of those short values, as `--set` takes it."""
    if isinstance(value, list):
        return ",".join(map(str, value))
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value)
