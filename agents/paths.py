"""Tells a file's path from the name of something bundled, and finds where it leads."""

import os
from pathlib import Path


def looks_like_a_path(source: str | os.PathLike[str], folder: Path = Path()) -> bool:
    """A bare word counts as one only where `folder` holds such a file."""
    path = Path(source)
    return bool(path.suffix) or len(path.parts) > 1 or os.path.isfile(folder / path)  # noqa: PTH113


def located(path: str | os.PathLike[str], folder: Path) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's raises for an unknown user)
