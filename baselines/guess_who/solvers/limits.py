"""How the exact methods share their work, and refuse a board that is too much for them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from ....envs.errors import GuessGymError
from ....envs.guess_who.board import Board
from ....envs.progress import searching

Arguments = ParamSpec("Arguments")
Solved = TypeVar("Solved")

MOST_CHARACTERS = 64
BOARDS_AT_ONCE = 16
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
        self.left: float = most

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise too_hard(*self._limit)


def once_a_process(solve: Callable[Arguments, Solved]) -> Callable[Arguments, Solved]:
    """Keep the latest results, and refusals too. Agents look their tables up and never hold
    them, so an agent's copies and pickles stay small."""

    @lru_cache(maxsize=2 * BOARDS_AT_ONCE)
    def outcome(*arguments: Any, **keywords: Any) -> Solved | BoardTooHardError:
        try:
            return solve(*arguments, **keywords)
        except BoardTooHardError as refusal:
            # A new error, as the traceback would keep the abandoned work alive.
            return BoardTooHardError(*refusal.args)

    @wraps(solve)
    def shared(*arguments: Any, **keywords: Any) -> Solved:
        solved = outcome(*arguments, **keywords)
        if isinstance(solved, BoardTooHardError):
            raise BoardTooHardError(*solved.args)
        return solved

    return cast(Callable[Arguments, Solved], shared)
