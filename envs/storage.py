"""Finding files, and writing them so that nobody, even after a crash, sees half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def clear_partial_files(folder: Path) -> None:
    """Those that a killed process left. Call it only while holding the folder's lock."""
    for leftover in folder.rglob(".*.partial"):
        leftover.unlink()


def cache_folder() -> Path:
    """Where solvers keep their results. Raises RuntimeError where the user has no home folder."""
    chosen = os.environ.get("GUESSGYM_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("guessgym", appauthor=False)


def looks_like_a_path(source: str | os.PathLike[str], folder: Path = Path()) -> bool:
    """A bare word counts as one only where `folder` holds such a file."""
    path = Path(source)
    return bool(path.suffix) or len(path.parts) > 1 or os.path.isfile(folder / path)  # noqa: PTH113


def located(path: str | os.PathLike[str], folder: Path) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's raises for an unknown user)
