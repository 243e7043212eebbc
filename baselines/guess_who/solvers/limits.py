"""How the exact methods share their work, and refuse a board that is too much for them."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

from ....envs.errors import GuessGymError
from ....envs.guess_who.board import Board
from ....envs.progress import searching

Solve = TypeVar("Solve", bound=Callable[..., Any])

MOST_CHARACTERS = 64
MOST_KEPT, MOST_BYTES_KEPT = 32, 150_000_000
BOARDS_AT_ONCE = 8
"""So few that their solutions are all still kept at the next turn."""


class BoardTooHardError(GuessGymError):
    """The board is past a stated limit of an exact method. `args[0]` says which."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()}; try a smaller board, fewer traits a question, "
            "or a player that needs no search, such as greedy"
        )


def too_hard(most: int, what: str) -> BoardTooHardError:
    return BoardTooHardError(f"the board is too large: the limit is {most:,} {what}")


@contextmanager
def solving_for(task: str) -> Iterator[None]:
    """Name what was asked for in a refusal, and in the progress of a long search."""
    try:
        with searching(f"solving for {task}"):
            yield
    except BoardTooHardError as refusal:
        raise BoardTooHardError(f"{task}: {refusal.args[0]}") from None


def check_characters(board: Board, most: int = MOST_CHARACTERS) -> None:
    if len(board) > most:
        raise too_hard(most, "characters")


class Budget:
    """Counts work instead of time, so that every machine accepts the same boards."""

    def __init__(self, most: int, what: str) -> None:
        self._limit = most, what
        self.left = most

    @classmethod
    def endless(cls) -> "Budget":
        return cls(sys.maxsize, "steps")

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise too_hard(*self._limit)


def once_a_process(solve: Solve) -> Solve:
    """Keep the latest results, and refusals too. Agents look their tables up and never hold
    them, so an agent's copies and pickles stay small."""
    kept: OrderedDict[object, Any] = OrderedDict()

    def size() -> int:
        return sum(getattr(solved, "nbytes", 0) for solved in list(kept.values()))

    @wraps(solve)
    def shared(*arguments: Any) -> Any:
        if (solved := kept.get(arguments)) is None:
            while len(kept) >= MOST_KEPT or size() > MOST_BYTES_KEPT:
                kept.popitem(last=False)
            try:
                solved = solve(*arguments)
            except BoardTooHardError as refusal:
                # A new error, as the traceback would keep the abandoned work alive.
                solved = BoardTooHardError(*refusal.args)
            kept[arguments] = solved
        if isinstance(solved, BoardTooHardError):
            raise BoardTooHardError(*solved.args)
        return solved

    return cast(Solve, shared)
