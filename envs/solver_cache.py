"""Solvers' results kept on disk, a file for each question. Any trouble here costs only time."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .storage import cache_folder, write_atomically


def load_value(solver: str, digest: str, version: int = 1) -> Any:
    """None where the file is missing or damaged."""
    with suppress(OSError, RuntimeError, ValueError, KeyError, TypeError):
        stored = json.loads(_path(solver, digest, version).read_bytes())
        if stored == _record(digest, stored["value"], version):
            return stored["value"]
    return None


def save_value(solver: str, digest: str, value: Any, version: int = 1) -> None:
    with suppress(OSError, RuntimeError):
        path = _path(solver, digest, version)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(_record(digest, value, version)))


def _record(digest: str, value: Any, version: int) -> dict[str, Any]:
    check = hashlib.sha256(f"{digest}:{json.dumps(value)}".encode()).hexdigest()
    return {"version": version, "value": value, "check": check}


def _path(solver: str, digest: str, version: int) -> Path:
    """Each version of a solver's results has its own folder, so that none is read as another."""
    return cache_folder() / f"{solver}-v{version}" / f"{digest}.json"
