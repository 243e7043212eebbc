"""Solvers' results kept on disk, a file for each question. Any trouble here costs only time."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ..storage import write_atomically

# Each version has folders of its own, so releases never read each other's files.
_VERSION = 1


def load_value(solver: str, digest: str) -> Any:
    """None where the file is missing or damaged."""
    with suppress(OSError, RuntimeError, ValueError, KeyError, TypeError):
        stored = json.loads(_path(solver, digest).read_bytes())
        if stored == _record(digest, stored["value"]):
            return stored["value"]
    return None


def save_value(solver: str, digest: str, value: Any) -> None:
    with suppress(OSError, RuntimeError):
        path = _path(solver, digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(_record(digest, value)))


def _record(digest: str, value: Any) -> dict[str, Any]:
    check = hashlib.sha256(f"{digest}:{json.dumps(value)}".encode()).hexdigest()
    return {"version": _VERSION, "value": value, "check": check}


def _path(solver: str, digest: str) -> Path:
    """Raises RuntimeError where the user has no home folder."""
    chosen = os.environ.get("GUESSGYM_CACHE")
    folder = Path(chosen).expanduser() if chosen else user_cache_path("guessgym", appauthor=False)
    return folder / f"{solver}-v{_VERSION}" / f"{digest}.json"
