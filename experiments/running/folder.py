"""The run folder: one experiment, one run at a time, and nothing of anyone else's touched."""

import json
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...agents.config_files import validated
from ...envs.errors import GuessGymError, GuessGymWarning, a_few
from ...envs.storage import clear_partial_files, write_atomically
from .manifest import FORMAT, Manifest
from .schedule import Schedule

_MANIFEST = "manifest.json"
_LOCK = ".lock"
_CLUTTER = (_LOCK, f".{_MANIFEST}.*.partial", ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")
_ELSEWHERE = "choose another folder"
_CODE = ("code", "model")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.failures: dict[str, str] = {}
        """By key, a line for each task that this run could not save here."""

    def saved_manifest(self) -> Manifest | None:
        """None where the folder is free; an error where it holds anything but a run."""
        if not os.path.lexists(self.path):
            return None
        if not self.path.is_dir():
            raise GuessGymError(f"{self.path} is not a folder")
        names = sorted(p.name for p in self.path.iterdir() if not any(map(p.match, _CLUTTER)))
        if not names:
            return None
        try:
            content = json.loads((self.path / _MANIFEST).read_bytes())
        except (FileNotFoundError, IsADirectoryError, ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise GuessGymError(
                f"{self.path} holds files but no run's manifest ({a_few(names, 3)}); {_ELSEWHERE}"
            )
        return validated(Manifest, content, str(self.path / _MANIFEST))

    @contextmanager
    def claimed(self, schedule: Schedule) -> Iterator[Manifest]:
        """Yields the manifest that the folder holds. The lock ends with the process."""
        manifest = schedule.manifest()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except (NotADirectoryError, FileExistsError, PermissionError) as error:
            raise GuessGymError(f"cannot make the folder {self.path}: {error.strerror}") from None
        try:
            lock = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise GuessGymError(
                f"another run is working in {self.path}; wait for it or {_ELSEWHERE}"
            ) from None
        with lock:
            saved = self.saved_manifest()
            if saved is None:
                self.write_manifest(manifest)
            elif change := saved.first_change(manifest):
                raise GuessGymError(f"{self.path} holds another run ({change}); {_ELSEWHERE}")
            elif saved.version == 1:
                saved = self._migrated(schedule, saved, manifest)
            clear_partial_files(self.path)
            yield saved or manifest

    def _migrated(self, schedule: Schedule, saved: Manifest, manifest: Manifest) -> Manifest:
        """Release 0.1 dropped a recurrent player's state, and missed changes to what code reads.

        The rules and our own players are as they were, so every other cell stands.
        """
        doubtful = [c for c in schedule.cells if any(a.source.kind in _CODE for a in c.attached)]
        if saved.finished:
            if doubtful:
                notice = "release 0.1 misjudged players that keep a state or whose files changed"
                warnings.warn(f"{notice}; to be sure, {_ELSEWHERE}", GuessGymWarning, stacklevel=2)
            return saved
        for cell in doubtful:
            self.cell(cell.key).unlink(missing_ok=True)
        manifest = manifest.model_copy(update={"version": 2})  # An earlier release still began it.
        self.write_manifest(manifest)
        return manifest

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / _MANIFEST, manifest.model_dump_json(indent=2) + "\n")

    def cell(self, key: str) -> Path:
        return self.path / "cells" / f"{key}.zip"

    def policy(self, key: str) -> Path:
        return self.path / "policies" / f"{key}.npz"

    def workspace(self, key: str) -> Path:
        return self.path / "checkpoints" / key

    def drop_checkpoints(self, keys: Iterable[str]) -> None:
        for workspace in map(self.workspace, keys):
            shutil.rmtree(workspace, ignore_errors=True)
            with suppress(OSError):  # Unfinished trainings still have theirs.
                workspace.parent.rmdir()

    def save(self, path: Path, content: bytes) -> None:
        """A file that holds this already is not touched."""
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, content)
