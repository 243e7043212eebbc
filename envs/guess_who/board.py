"""The characters of a Guess Who game and the traits that tell them apart."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, frozen
from ..errors import GuessGymError, a_few


class Board:
    """`has[character, trait]` for the characters in `names` and the traits in `traits`.

    It never changes, so environments, their copies and agents all share one.
    """

    def __init__(self, names: Iterable[str], traits: Iterable[str], has: ArrayLike) -> None:
        self.names = tuple(names)
        self.traits = tuple(traits)
        self.has: Bools = frozen(np.array(has, dtype=np.bool_))
        if len(self.names) < 2:
            raise GuessGymError("a board needs at least two characters")
        alike: dict[bytes, list[str]] = {}
        for name, row in zip(self.names, self.has, strict=True):
            alike.setdefault(row.tobytes(), []).append(name)
        for group in alike.values():
            if len(group) > 1:
                raise GuessGymError(f"no question tells these characters apart: {a_few(group)}")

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
