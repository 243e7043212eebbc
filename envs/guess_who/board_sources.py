"""Turns the `board` argument into a board, once a process."""

import os
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ..errors import GuessGymError, one_of, quoted
from ..readers.delimited import delimited_table, line_table, spaced_table
from ..readers.files import FileReader, existing_file
from ..readers.table import Table
from ..readers.text import warn_once
from .board import Board
from .board_files import board_in
from .random_boards import random_board

BoardSource = str | os.PathLike[str] | Board

BUNDLED = ("classic",)
DATA = Path(__file__).with_name("data")
MOST_FILE_BYTES = 32 * 2**20


@dataclass(frozen=True)
class BoardReading:
    """A board, and how its source was understood."""

    board: Board
    form: str
    above: tuple[str, ...] = ()
    """The rows that were a title."""
    notices: tuple[str, ...] = ()


def is_name(source: str) -> bool:
    """Whether it stands for a bundled or random board, and not for a file."""
    return source in BUNDLED or source.partition(":")[0] == "random"


def load_board(source: BoardSource, encoding: str | None = None) -> Board:
    """The board that a `board` argument stands for: a name, a path or a random board."""
    return source if isinstance(source, Board) else read_board(source, encoding).board


def read_board(source: str | os.PathLike[str], encoding: str | None = None) -> BoardReading:
    if not isinstance(source, str | os.PathLike):
        raise GuessGymError(f"board must be a name, a path or a Board, not {quoted(source)}")
    if isinstance(source, str) and source in BUNDLED:
        return _bundled(source)
    if isinstance(source, str) and is_name(source):
        return _random(source.partition(":")[2])
    return _from_file(existing_file("board", source, (*BUNDLED, "random")), encoding)


@cache
def _bundled(name: str) -> BoardReading:
    return BoardReading(_from_file(DATA / f"{name}.csv").board, "bundled board")


@lru_cache(maxsize=32)
def _random(settings: str) -> BoardReading:
    arguments = {}
    for setting in settings.split(",") if settings else ():
        found = re.fullmatch(r"\s*(\w+)\s*=\s*(\d{1,30})\s*", setting)
        if not found:
            raise GuessGymError(
                f"cannot read {quoted(setting)}; a random board is written as in "
                "random:characters=100,traits=30,seed=1"
            )
        name = one_of("random board setting", found[1], ("characters", "traits", "seed"))
        arguments[name] = int(found[2])
    return BoardReading(random_board(**arguments), "random board")


def _split(text: str, suffix: str) -> Table:
    return delimited_table(text) or spaced_table(text) or line_table(text)


def _from_table(table: Table, name: str) -> BoardReading:
    board, titles = board_in(table)
    warn_once(name, table.notices)
    above = tuple(", ".join(row.filled) for row in titles)
    return BoardReading(board, table.form, above, tuple(table.notices))


_from_file = FileReader(_split, _from_table, MOST_FILE_BYTES)
