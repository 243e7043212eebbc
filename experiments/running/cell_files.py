"""A finished cell as a zip: a few bytes an episode, and a checksum on every part."""

import io
import json
import zipfile
import zlib
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ...agents.language.model import Transcript
from ...baselines.scoring import Scoring
from ...envs.arrays import Array, Bools, Floats
from ...envs.errors import GuessGymError
from ..evaluation import Evaluation
from ..ledger import Blunder
from .replays import Replay

POLICY, VALIDATION, POINTS = "policy.npz", "curve.csv", "points.json"
# Those of a cell, of a training and of a learning curve.
_PARTS = {"cases.jsonl", "outcomes.bin", "facts.json"}, {POLICY, VALIDATION}, {POINTS}
_OUTCOME = np.dtype([("won", "?"), ("score", "<u2"), ("group", "u1")])
_EXTRAS = "weights.bin", "regrets.bin", "levels.bin"


class CellFacts(BaseModel):
    score: str
    seen_test_words: int = 0
    proven: bool = False
    """Whether the agent is known to be the best possible in the study's measure."""
    by_chance: bool = False
    """Whether playing a case again may end otherwise. Before version 4, only the config told."""
    replay: Replay | None = None
    transcripts: list[Transcript] = []
    chosen_against: list[str] = []
    """The opponents in the validation that picked a policy's best round."""
    moves: int = 0
    masked_moves: int | None = None
    """None where they were not counted, as before version 3."""
    inexact_moves: int = 0
    paid_by_measure: bool = False
    """Whether each game's reward was its score, or for wins 1 and -1. Only then is regret a gap."""
    regret_by_turn: dict[int, float] = {}
    blunders: list[Blunder] = []


class Played(NamedTuple):
    facts: CellFacts
    won: Bools
    scores: Array
    groups: Array
    """As the game's scoring groups the cases."""
    weights: Floats | None
    regrets: Floats | None
    levels: Floats | None
    """A number for each level. These three are None where the cell has none."""


def pack(
    facts: CellFacts, batches: Iterable[Evaluation], scoring: Scoring, weights: Floats | None
) -> bytes:
    content, outcomes, regrets, levels = io.BytesIO(), bytearray(), array("d"), array("d")
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("cases.jsonl", "w") as file:
            for batch in batches:
                cases, won, scores, _ = batch.per_episode
                file.write(json.dumps(cases).encode() + b"\n")
                if not np.array_equal(scores, scores.astype(np.uint16)):
                    raise GuessGymError("a game's score must be a whole number from 0 to 65,535")
                groups = list(map(scoring.group, cases))
                outcomes += np.rec.fromarrays([won, scores, groups], _OUTCOME).tobytes()
                regrets.extend(() if batch.mean_regret is None else batch.tallies.regrets)
                levels.extend(zlib.crc32(n.encode()) for n in map(scoring.level, cases) if n)
        archive.writestr("outcomes.bin", outcomes)
        for name, column in zip(_EXTRAS, (weights, regrets, levels), strict=True):
            if column is not None and len(column):
                archive.writestr(name, np.asarray(column, "<f8").tobytes())
        # Last, so that a damaged directory that hides any part hides this one too.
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


def read_played(path: Path | io.BytesIO) -> Played:
    with zipfile.ZipFile(path) as archive:
        facts = CellFacts.model_validate_json(archive.read("facts.json"))
        outcomes = np.frombuffer(archive.read("outcomes.bin"), _OUTCOME)
        held = archive.namelist()
        extras = [np.frombuffer(archive.read(n), "<f8") if n in held else None for n in _EXTRAS]
    return Played(facts, outcomes["won"], outcomes["score"], outcomes["group"], *extras)


def read_cases(path: Path) -> Iterator[list[str]]:
    """In batches."""
    with zipfile.ZipFile(path) as archive, archive.open("cases.jsonl") as cases:
        yield from map(json.loads, cases)
