"""Turns the `board` argument into a board, once a process."""

import csv
import os
from functools import lru_cache
from pathlib import Path

from .board import Board

BoardSource = str | os.PathLike[str] | Board

BUNDLED = ("classic",)
DATA = Path(__file__).with_name("data")


def load_board(source: BoardSource) -> Board:
    if isinstance(source, Board):
        return source
    return _from_file(DATA / f"{source}.csv" if source in BUNDLED else Path(source))


@lru_cache(maxsize=16)
def _from_file(path: Path) -> Board:
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    has = [[cell in ("T", "yes") for cell in row[1:]] for row in rows]
    return Board([row[0] for row in rows], header[1:], has)
