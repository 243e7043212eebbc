"""The policies of a training's rounds, kept so that a study can draw its learning curve."""

from pathlib import Path
from typing import NamedTuple

from ..policies.archive import SavedPolicy, read_policy, write_policy

MOST_KEPT = 20
_FOLDER = "rounds"


class Round(NamedTuple):
    steps: int
    cpu_seconds: float
    """Of the whole training, up to the end of this round."""
    path: Path


def is_kept(number: int, count: int) -> bool:
    """Whether round `number`, from 1 to `count`, is among those evenly spread. The last is."""
    return number * MOST_KEPT // count > (number - 1) * MOST_KEPT // count


def keep_round(folder: Path, policy: SavedPolicy) -> None:
    """Without its training words, which can outweigh a small network many times."""
    (folder / _FOLDER).mkdir(exist_ok=True)
    path = folder / _FOLDER / f"{policy.metadata.steps}.npz"
    write_policy(path, policy._replace(seen=policy.seen[:0]))


def kept_rounds(folder: Path) -> list[Round]:
    """Those in a training's folder, in order."""
    rounds = []
    for path in (folder / _FOLDER).glob("*.npz"):
        metadata = read_policy(path).metadata
        rounds.append(Round(metadata.steps, metadata.cpu_seconds or 0.0, path))
    return sorted(rounds)
