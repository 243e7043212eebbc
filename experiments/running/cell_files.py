"""A finished cell as a zip: a few bytes an episode, and a checksum on every part."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ...agents.registry import GUESS_WHO, Game
from ...envs.arrays import Array, Bools
from ...envs.guess_who.rules import AGENT
from ...envs.guess_who.table import SEATS
from ..evaluation import Episodes
from .replays import Replay

_OUTCOME = np.dtype([("won", "?"), ("score", "<u2"), ("group", "u1")])


class CellFacts(BaseModel):
    score: str
    seen_test_words: int = 0
    proven: bool = False
    """Whether the agent is known to be the best possible in these games."""
    replay: Replay | None = None


class Played(NamedTuple):
    facts: CellFacts
    won: Bools
    scores: Array
    groups: Array
    """The word's length, or in Guess Who 1 where the agent moved first."""


def pack(facts: CellFacts, batches: Iterable[Episodes], game: Game) -> bytes:
    content, outcomes = io.BytesIO(), bytearray()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("cases.jsonl", "w") as cases:
            for batch in batches:
                cases.write(json.dumps(batch.cases).encode() + b"\n")
                groups = [
                    case.endswith(SEATS[AGENT]) if game is GUESS_WHO else len(case)
                    for case in batch.cases
                ]
                outcomes += np.rec.fromarrays([batch.won, batch.scores, groups], _OUTCOME).tobytes()
        archive.writestr("outcomes.bin", outcomes)
        archive.writestr("facts.json", facts.model_dump_json())
    return content.getvalue()


def is_sound(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None and bool(archive.namelist())
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        return False


def read_played(path: Path) -> Played:
    with zipfile.ZipFile(path) as archive:
        facts = CellFacts.model_validate_json(archive.read("facts.json"))
        outcomes = np.frombuffer(archive.read("outcomes.bin"), _OUTCOME)
    return Played(facts, outcomes["won"], outcomes["score"], outcomes["group"])


def read_cases(path: Path) -> Iterator[list[str]]:
    """In batches."""
    with zipfile.ZipFile(path) as archive, archive.open("cases.jsonl") as cases:
        yield from map(json.loads, cases)
