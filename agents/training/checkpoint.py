"""What a training needs to go on after an interruption."""

import io
import pickle
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from ...envs.errors import GuessGymError
from ...envs.storage import write_atomically
from ..policies.archive import DAMAGE
from .curve import Row

_VERSION = 3


@dataclass
class Checkpoint:
    identity: str = ""
    """A digest of the config and the data, so that no other training goes on from here."""
    curve: list[Row] = field(default_factory=list)
    """A row for the start, and then one for each finished round."""
    states: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the name of the phase."""
    settings: dict[str, Any] | None = None
    """The portable config. Version 1 left that to the policy files beside it."""
    players: dict[str, str] | None = None
    """The revision of each built-in player that it meets. Versions 1 and 2 did not record them."""
    first_version: int = _VERSION
    """Of the checkpoint that the training began with."""

    @property
    def old_rules(self) -> bool:
        """Whether it keeps the validation and the self-play that it began with, before version 3.

        Its rounds could not be compared otherwise.
        """
        return self.first_version < 3

    def write(self, path: Path) -> None:
        content = io.BytesIO()
        torch.save({"version": _VERSION, **vars(self)}, content)
        write_atomically(path, content.getvalue())


def open_checkpoint(path: Path) -> Checkpoint:
    """The checkpoint at `path`, or a fresh one where there is none."""
    if not path.exists():
        return Checkpoint()
    try:
        checkpoint = _migrated(_read(path))
    except (*DAMAGE, LookupError, TypeError, pickle.PickleError):
        raise GuessGymError(f"{path} is damaged; train into another folder") from None
    if checkpoint is None:
        raise GuessGymError(f"{path} was written by a newer guessgym; upgrade to go on from it")
    # Before a round has ended, there is nothing to lose by a corrected config.
    return checkpoint if len(checkpoint.curve) > 1 else Checkpoint()


def _read(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        if archive.testzip():  # torch.load ignores the checksums.
            raise zipfile.BadZipFile
    return dict(torch.load(path, "cpu", weights_only=True))


def _migrated(content: dict[str, Any]) -> Checkpoint | None:
    """None for a newer version."""
    version = content.pop("version")
    if version > _VERSION:
        return None
    if content.pop("pinned", None):  # Version 2's mark of a training that version 1 began.
        version = 1
    content.setdefault("first_version", version)
    return Checkpoint(**content)
