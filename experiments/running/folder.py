"""The run folder: one experiment, one run at a time, and nothing of anyone else's touched."""

import csv
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from ...agents.config_files import validated
from ...envs.errors import GuessGymError, a_few
from ...envs.storage import clear_partial_files, write_atomically
from ..config import Study, labelled
from .manifest import FORMAT, Manifest
from .schedule import Schedule

_MANIFEST = "manifest.json"
_LOCK = ".lock"
_CLUTTER = (_LOCK, f".{_MANIFEST}.*.partial", ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")
_ELSEWHERE = "choose another folder"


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
        manifest = validated(Manifest, content, str(self.path / _MANIFEST))
        if manifest.lacks_references and manifest.finished:
            return manifest.model_copy(update={"references": self._references_played(manifest)})
        return manifest

    def _references_played(self, manifest: Manifest) -> dict[str, str]:
        """Version 1 names them only in its results. Empty where those are lost."""
        studies = [validated(Study, study, _MANIFEST) for study in manifest.config["study"]]
        titles = [labelled(study.name, place) for study in studies for place in study.places()]
        by_point = {}
        with suppress(OSError, ValueError, KeyError):
            text = (self.path / "results.csv").read_text("utf-8-sig")
            for row in csv.DictReader(text.splitlines()):
                point = takewhile(lambda column: column != "episodes", row)
                by_point[tuple(row[key] for key in point if key != "agent")] = row["reference"]
            return dict(zip(titles, by_point.values(), strict=True))
        return {}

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
            elif change := saved.first_change(manifest, schedule.config.folder):
                raise GuessGymError(f"{self.path} holds another run ({change}); {_ELSEWHERE}")
            clear_partial_files(self.path)
            yield saved or manifest

    def write_manifest(self, manifest: Manifest) -> None:
        self.save(self.path / _MANIFEST, f"{manifest.model_dump_json(indent=2)}\n".encode())

    def cell(self, key: str) -> Path:
        return self.path / "cells" / f"{key}.zip"

    def policy(self, key: str) -> Path:
        return self.path / "policies" / f"{key}.npz"

    def workspace(self, key: str) -> Path:
        return self.path / "checkpoints" / key

    def discard(self, keys: Collection[str]) -> None:
        """All that was saved of these tasks."""
        self.drop_checkpoints(keys)
        for key in keys:
            self.cell(key).unlink(missing_ok=True)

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
