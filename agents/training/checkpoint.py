"""What a training needs to go on after an interruption."""

import io
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from ...envs.errors import GuessGymError
from ...envs.storage import write_atomically
from .curve import Row

_VERSION = 1


@dataclass
class Checkpoint:
    identity: str
    """A digest of the config and the data, so that no other training goes on from here."""
    curve: list[Row] = field(default_factory=list)
    """A row for the start, and then one for each finished round."""
    states: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the name of the phase."""

    def write(self, path: Path) -> None:
        content = io.BytesIO()
        torch.save({"version": _VERSION, **vars(self)}, content)
        write_atomically(path, content.getvalue())


def open_checkpoint(path: Path, identity: str) -> Checkpoint:
    """The checkpoint at `path`, or a fresh one where there is none."""
    if not path.exists():
        return Checkpoint(identity)
    try:
        content = dict(torch.load(path, weights_only=True))
        version = content.pop("version")
        checkpoint = Checkpoint(**content) if version == _VERSION else None
    except (
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
        pickle.PickleError,
    ):
        raise GuessGymError(f"{path} is damaged; train into another folder") from None
    if checkpoint is None:
        raise GuessGymError(f"{path} was written by a newer guessgym; upgrade to go on from it")
    if len(checkpoint.curve) <= 1:
        # No round has ended, so there is nothing to lose by a corrected config.
        return Checkpoint(identity)
    if checkpoint.identity != identity:
        raise GuessGymError(
            f"{path.parent} holds a training with another config or other data; "
            "choose another folder"
        )
    return checkpoint
