"""The characters of a Guess Who game and the traits that tell them apart."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, frozen
from ..errors import GuessGymError, a_few

MOST_CHARACTERS = 1000
MOST_TRAITS = 2000


def check_size(characters: int, traits: int) -> None:
    if characters > MOST_CHARACTERS:
        raise GuessGymError(f"more than the limit of {MOST_CHARACTERS:,} characters")
    if traits > MOST_TRAITS:
        raise GuessGymError(f"more than the limit of {MOST_TRAITS:,} questions")


class Board:
    """`has[character, trait]` for the characters in `names` and the traits in `traits`.

    It never changes, so environments, their copies and agents all share one.
    """

    def __init__(self, names: Iterable[str], traits: Iterable[str], has: ArrayLike) -> None:
        self.names = tuple(names)
        self.traits = tuple(traits)
        check_size(len(self.names), len(self.traits))
        if len(self.names) < 2:
            raise GuessGymError("a board needs at least two characters")
        _check_labels("name", self.names)
        _check_labels("trait", self.traits)
        self.has = _answers(has, (len(self.names), len(self.traits)))
        alike: dict[bytes, list[str]] = {}
        for name, row in zip(self.names, self.has, strict=True):
            alike.setdefault(row.tobytes(), []).append(name)
        if sets := [a_few(group, len(group)) for group in alike.values() if len(group) > 1]:
            raise GuessGymError(f"no question tells these characters apart: {'; '.join(sets)}")

    @cached_property
    def digest(self) -> str:
        content = json.dumps([self.names, self.traits]).encode() + self.has.tobytes()
        return hashlib.sha256(content).hexdigest()

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return self.digest == other.digest if isinstance(other, Board) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Board of {len(self)} characters and {len(self.traits)} traits>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Board":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, (self.names, self.traits, self.has)


def _check_labels(kind: str, labels: tuple[str, ...]) -> None:
    if unfit := [label for label in labels if not isinstance(label, str) or not label.strip()]:
        raise GuessGymError(f"each {kind} must be text that is not blank, unlike {a_few(unfit)}")
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise GuessGymError(f"duplicate {kind} {a_few(repeated)}")


def _answers(has: ArrayLike, shape: tuple[int, int]) -> Bools:
    try:
        given = np.asarray(has)
    except ValueError:  # Its rows differ in length.
        given = np.empty(0)
    if given.shape != shape or not ((given == 0) | (given == 1)).all():
        raise GuessGymError(f"has must be {shape[0]} rows of {shape[1]} true or false values")
    return frozen(np.array(given, dtype=np.bool_, order="C"))
