"""Watches which of the user's files are read, so that a result can be tied to their content."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ...envs.storage import cache_folder

_BYTECODE = "__pycache__"
_WRITES = os.O_WRONLY | os.O_RDWR
_STARTS_EMPTY = os.O_TRUNC | os.O_EXCL
_REMEMBERED_FROM_BYTES = 2**26
# The script that starts a run is no part of its players.
_OTHER_MODULES = {"guessgym", "__main__", "__mp_main__", *sys.stdlib_module_names}


@dataclass(eq=False)
class Reads:
    digests: dict[Path, str] = field(default_factory=dict)
    """Of each file that was read and each folder that was listed, as it first was."""
    written: set[Path] = field(default_factory=set)
    made: set[Path] = field(default_factory=set)
    """Files and folders that began empty here. Reading them back brings in nothing."""

    def note(self, path: Path) -> None:
        if path not in self.digests and self.made.isdisjoint([path, *path.parents]):
            self.digests[path] = ""  # Digesting opens the file, which leads back here.
            self.digests[path] = digest_of(path)

    def note_modules(self) -> None:
        """Python reads a module once, and so perhaps before the watch began."""
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and _is_users_module(name, file):
                self.note(_absolute(file))


# Of the whole process, since the user's code may read on threads of its own.
_watches: list[Reads] = []


@contextmanager
def watching() -> Iterator[Reads]:
    """Sees all that Python opens or lists meanwhile, but not what a compiled library does."""
    _install_hook()
    reads = Reads()
    _watches.append(reads)
    try:
        yield reads
    finally:
        _watches.remove(reads)


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """The set is filled as the block ends, with the files that were read and not written."""
    files: set[Path] = set()
    with watching() as reads:
        yield files
    files.update(path for path in reads.digests.keys() - reads.written if path.is_file())


def digest_of(path: Path) -> str:
    """Of a file's content, or of the names in a folder. Empty where there is nothing to read."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            names = sorted(entry.name for entry in path.iterdir() if entry.name != _BYTECODE)
            return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()
        if path.is_file():
            status = path.stat()
            if status.st_size < _REMEMBERED_FROM_BYTES:
                return _file_digest(path)
            return _remembered_digest(path, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return ""


def is_users(path: Path) -> bool:
    """Not a part of the system, of Python or of an installed package, nor a cache of ours."""
    if any(part.endswith(("site-packages", "dist-packages", "-info")) for part in path.parts):
        return False
    return not _is_our_cache(path) and not any(map(path.is_relative_to, _installed_folders()))


def _is_our_cache(path: Path) -> bool:
    """A compiled kernel, or a solver's result. The cache's folder may hold the user's files too."""
    if path.suffix in (".nbi", ".nbc"):
        return True
    with suppress(RuntimeError):  # The user has no home folder, and so no cache.
        return path.match("*-v[0-9]*/*") and path.parent.parent == _absolute(cache_folder())
    return False


@cache
def _is_users_module(name: str, file: str) -> bool:
    return name.partition(".")[0] not in _OTHER_MODULES and is_users(Path(file))


@cache
def _installed_folders() -> tuple[Path, ...]:
    system = ["/proc", "/sys", "/dev/fd", "/etc"]
    python = [Path(os.__file__).parent, Path(sysconfig.get_path("scripts"))]
    # An editable install is a tree of links, so ours may go by two paths.
    roots = Path(__file__).parents[2], Path(__file__).resolve().parents[2]
    layers = "envs", "baselines", "agents", "experiments", "app"
    ours = [root / layer for root in roots for layer in layers]
    return (*map(Path, system), *python, *ours)


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=256)
def _remembered_digest(path: Path, *stamp: int) -> str:
    """Large weights would else be digested again for every cell."""
    return _file_digest(path)


@cache
def _install_hook() -> None:
    """An audit hook cannot be taken out again, so it waits until it is first needed."""
    sys.addaudithook(_on_event)


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if not _watches or event not in ("open", "os.listdir", "os.scandir", "os.mkdir"):
        return
    if isinstance(details[0], int):  # A descriptor, which was seen as it was opened.
        return
    path = _absolute(details[0] or ".")
    if not is_users(path):
        return
    if event == "open":
        _on_open(path, flags=details[2])
    elif event == "os.mkdir":
        _on_mkdir(path)
    elif "importlib" not in sys._getframe(1).f_globals.get("__name__", ""):
        # An import lists every folder on its path, and depends only on the file that it finds.
        _on_read(path)


def _on_open(path: Path, flags: int) -> None:
    if path.parent.name == _BYTECODE:
        module = path.name.partition(".")[0]
        _on_read(path.parent.with_name(f"{module}.py"))
        return
    for reads in _watches:
        if flags & _WRITES:
            reads.written.add(path)
        if flags & _STARTS_EMPTY:
            reads.made.add(path)
    if not flags & os.O_WRONLY and not os.path.isdir(path):  # noqa: PTH112 (Path's may raise)
        _on_read(path)


def _on_mkdir(path: Path) -> None:
    if not os.path.lexists(path):
        for reads in _watches:
            reads.made.add(path)


def _on_read(path: Path) -> None:
    for reads in _watches:
        reads.note(path)


def _absolute(path: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100 (links stay as they are)
