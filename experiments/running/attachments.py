"""Users' files in a form that travels with the work, to a worker with no shared disk."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from ...agents.loading.reads import digest_of
from ...agents.loading.source import Source
from ...agents.policies.archive import MOST_BYTES
from ...envs.readers.text import read_bytes

_COPIES = "guessgym-copies-"


@dataclass(frozen=True)
class Attachment:
    """A user's file, as it was when the run was planned."""

    path: str
    digest: str
    content: bytes | None = field(repr=False, compare=False)
    """None where it is too large to send, and must lie at the same path on every worker."""

    @classmethod
    def of(cls, path: str, content: bytes | None = None) -> Self:
        if content is None and Path(path).is_file() and Path(path).stat().st_size > MOST_BYTES:
            return cls(path, digest_of(Path(path)), None)
        content = read_bytes(path) if content is None else content
        return cls(path, hashlib.sha256(content).hexdigest(), content)

    def is_in_place(self) -> bool:
        return digest_of(Path(self.path)) == self.digest


class Originals:
    """Attachments where they lie."""

    root = ""
    """What stands before each file's own path."""

    def place(self, path: str | Path) -> Path:
        return Path(path)

    def moved(self, value: Any) -> Any:
        """A value of a config, with each absolute path to one of the files leading to its place."""
        return value


class Copies(Originals):
    """Attachments as files again, laid out as they were, under a folder that goes with this."""

    def __init__(self, files: Iterable[Attachment]) -> None:
        self.root = tempfile.mkdtemp(prefix=_COPIES)
        weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        for file in set(files):
            copy = self.place(file.path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if file.content is None:
                _link(copy, file.path)
            else:
                copy.write_bytes(file.content)

    def place(self, path: str | Path) -> Path:
        absolute = Path(os.path.abspath(path))  # noqa: PTH100
        return Path(self.root, quote(absolute.drive, safe=""), *absolute.parts[1:])

    def moved(self, value: Any) -> Any:
        return rewritten(value, self._move)

    def _move(self, text: str) -> str:
        source = Source.of(text)
        path, copy = Path(source.path), self.place(source.path)
        is_absolute = path.is_absolute() and len(path.parts) > 1
        return str(source.at(copy)) if is_absolute and os.path.exists(copy) else text  # noqa: PTH110


def is_copy(path: Path) -> bool:
    return any(part.startswith(_COPIES) for part in path.parts)


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """With every text changed, keys included."""
    if isinstance(value, dict):
        return {rewritten(key, change): rewritten(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [rewritten(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def _link(copy: Path, original: str) -> None:
    try:
        copy.symlink_to(original)
    except OSError:  # On Windows a link needs a privilege.
        shutil.copyfile(original, copy)
