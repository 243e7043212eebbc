"""Exact values kept on disk, a file for each set of words. Any trouble here costs only time."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from ...storage import write_atomically
from ..words import MOST_LETTERS

# Each version has a folder of its own, so releases never read each other's files.
_VERSION = 1
_LARGEST_FILE = 1024


def load_value(digest: str) -> int | None:
    with suppress(OSError, RuntimeError):
        path = _path(digest)
        if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            content = path.read_bytes()
            # Only a file that is right to the byte counts.
            return next((v for v in range(MOST_LETTERS) if _content(digest, v) == content), None)
    return None


def save_value(digest: str, value: int) -> None:
    with suppress(OSError, RuntimeError):
        path = _path(digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _content(digest, value))


def _content(digest: str, value: int) -> bytes:
    check = hashlib.sha256(f"{digest}:{value}".encode()).hexdigest()
    return json.dumps({"version": _VERSION, "value": value, "check": check}).encode()


def _path(digest: str) -> Path:
    """Raises RuntimeError where the user has no home folder."""
    chosen = os.environ.get("GUESSGYM_CACHE")
    folder = Path(chosen).expanduser() if chosen else user_cache_path("guessgym", appauthor=False)
    return folder / f"minimax-v{_VERSION}" / f"{digest}.json"
