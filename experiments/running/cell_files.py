"""A finished cell as a zip: a few bytes an episode, and a checksum on every part."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ...agents.language.model import Transcript
from ...envs.arrays import Array, Bools
from ...envs.errors import GuessGymError
from ..evaluation import Episodes
from .replays import Replay

_PARTS = {"cases.jsonl", "outcomes.bin", "facts.json"}, {"policy.npz", "curve.csv"}
_OUTCOME = np.dtype([("won", "?"), ("score", "<u2"), ("group", "u1")])


class CellFacts(BaseModel):
    score: str
    seen_test_words: int = 0
    proven: bool = False
    """Whether the agent is known to be the best possible in the study's measure."""
    replay: Replay | None = None
    transcripts: list[Transcript] = []


class Played(NamedTuple):
    facts: CellFacts
    won: Bools
    scores: Array
    groups: Array
    """As the game's scoring groups the cases."""


def pack(facts: CellFacts, batches: Iterable[Episodes], group: Callable[[str], int]) -> bytes:
    content, outcomes = io.BytesIO(), bytearray()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("cases.jsonl", "w") as cases:
            for batch in batches:
                cases.write(json.dumps(batch.cases).encode() + b"\n")
                groups = list(map(group, batch.cases))
                if not np.array_equal(batch.scores, batch.scores.astype(np.uint16)):
                    raise GuessGymError("a game's score must be a whole number from 0 to 65,535")
                outcomes += np.rec.fromarrays([batch.won, batch.scores, groups], _OUTCOME).tobytes()
        archive.writestr("outcomes.bin", outcomes)
        archive.writestr("facts.json", facts.model_dump_json())
    return content.getvalue()


def is_sound(path: Path) -> bool:
    """A damaged directory can hide a part, and the checksums of the rest would still hold."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            return archive.testzip() is None and any(names >= parts for parts in _PARTS)
    except Exception:  # zipfile has many errors for damaged bytes.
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
