"""How the exact players refuse a board that is too much for them."""

from ...envs.errors import GuessGymError
from ...envs.guess_who.board import Board

MOST_CHARACTERS = 64


class BoardTooHardError(GuessGymError):
    """The board is past a stated limit of an exact method."""


def too_hard(task: str, most: int, what: str) -> BoardTooHardError:
    return BoardTooHardError(
        f"this board is too large for {task}: the limit is {most:,} {what}; "
        "use fewer characters or traits, or a player such as greedy"
    )


def check_characters(task: str, board: Board) -> None:
    if len(board) > MOST_CHARACTERS:
        raise too_hard(task, MOST_CHARACTERS, "characters")


class Budget:
    """Counts work instead of time, so that every machine accepts the same boards."""

    def __init__(self, task: str, most: int, what: str) -> None:
        self._limit = task, most, what
        self._left = most

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise too_hard(*self._limit)
