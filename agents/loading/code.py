"""Users' own Python files, named as "FILE.py:NAME", and the files that they read."""

import importlib
import inspect
import os
import re
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from ...envs.core.players import keywords_of
from ...envs.errors import GuessGymError, quoted
from ...envs.readers.text import read_bytes
from .consent import require_consent
from .source import Source

_PREFIX = "guessgym_agent_"
_opened: ContextVar[dict[Path, bool] | None] = ContextVar("opened", default=None)
_neighbours: set[str] = set()
ORIGINAL_FOLDERS: dict[str, str] = {}
"""By the folder of a copy of a user's file. A late import may need a file that was not copied."""


def run_code(
    source: Source, *arguments: Any, options: Mapping[str, Any] | None = None, **offered: Any
) -> Any:
    """Call the class or function with `arguments`, `options`, and the `offered` that it names."""
    with _running(source) as factory:
        if not callable(factory):
            raise GuessGymError(f"{quoted(source.attribute)} is no class or function")
        taken = {key: offered[key] for key in keywords_of(factory, offered)}
        # A class that needs nothing need not take the setup.
        arguments = arguments if inspect.signature(factory).parameters else ()
        return factory(*arguments, **{**taken, **(options or {})})


def load_code(source: Source) -> Any:
    with _running(source) as named:
        return named


@contextmanager
def _running(source: Source) -> Iterator[Any]:
    """The file and the neighbours that it imports run afresh, so no use depends on another."""
    require_consent(f"runs the Python file {quoted(Path(source.path).name)}")
    path = Path(os.path.expanduser(source.path)).absolute()  # noqa: PTH111
    content = read_bytes(path)
    _watch_users_code()
    forget_modules(source)
    module = sys.modules[_PREFIX + path.stem] = types.ModuleType(_PREFIX + path.stem)
    module.__file__ = str(path)
    try:
        with _importing_from(path.parent):
            exec(compile(content, path, "exec"), module.__dict__)
            if not hasattr(module, source.attribute):
                raise GuessGymError(f"no class or function is called {quoted(source.attribute)}")
            yield getattr(module, source.attribute)
    except (Exception, SystemExit) as error:
        raise GuessGymError(f"{path.name}: {describe(error)}") from error


def forget_modules(source: Source) -> None:
    for name in (_PREFIX + Path(source.path).stem, *_neighbours):
        sys.modules.pop(name, None)


def users_line(error: BaseException) -> str:
    """The last place in a user's file that the error passed; empty where it passed none."""
    places = [
        f" (line {line} of {Path(frame.f_code.co_filename).name})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _in_users_code(frame)
    ]
    return "".join(places[-1:])


def describe(error: BaseException) -> str:
    """One line, with the place in a user's code where there is one."""
    text = " ".join(str(error).split())
    if isinstance(error, GuessGymError):
        return text
    return f"{type(error).__name__}: {text}{users_line(error)}"


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collects the user's own files that their code imports, or opens and does not write."""
    found: set[Path] = set()
    opened: dict[Path, bool] = {}
    token = _opened.set(opened)
    try:
        yield found
    finally:
        _opened.reset(token)
        if (outer := _opened.get()) is not None:
            outer.update(opened)
        found.update(path for path, written in opened.items() if not written and _is_users(path))


@cache
def _watch_users_code() -> None:
    """An audit hook cannot be taken out again, so it waits until such code first runs."""
    sys.addaudithook(_note_opening)
    sys.meta_path.append(_LateImports())


def _note_opening(event: str, details: tuple[Any, ...]) -> None:
    opened = _opened.get() if event == "open" else None
    if opened is not None and not isinstance(details[0], int) and _users_folders():
        name = os.path.abspath(os.fsdecode(details[0]))  # noqa: PTH100
        # A module is imported from its cached bytecode, where it has any.
        path = Path(re.sub(r"__pycache__.([^.]+)\..*", r"\1.py", name))
        opened[path] = opened.get(path) or bool(details[2] & (os.O_WRONLY | os.O_RDWR))


class _LateImports:
    """Finds the neighbours that a method imports, when their folder has left `sys.path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        folders = [] if path else _users_folders()
        folders += [ORIGINAL_FOLDERS[folder] for folder in folders if folder in ORIGINAL_FOLDERS]
        found = PathFinder.find_spec(name, folders)
        _neighbours.update([name] if found else [])
        return found


def _users_folders() -> list[str]:
    """Those of the user's files that are running."""
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe()) if _in_users_code(frame)]
    return [str(Path(frame.f_code.co_filename).parent) for frame in frames]


def _in_users_code(frame: types.FrameType) -> bool:
    name = frame.f_globals.get("__name__", "")
    return bool(name.startswith(_PREFIX) or name in _neighbours)


def _is_users(path: Path) -> bool:
    """Not of Python, the system or an installed package, and not in a cache."""
    ours = Path(__file__).resolve().parents[2]
    installed: list[Any] = [sys.prefix, sys.base_prefix, "/proc", "/sys", "/etc", "/usr/share"]
    installed += [ours / layer for layer in ("envs", "baselines", "agents", "experiments")]
    installed += filter(None, [os.environ.get("NUMBA_CACHE_DIR")])
    kept_apart = ("site-packages", "dist-packages", ".cache", ".config", "Caches", "-info")
    in_package = any(path.resolve().is_relative_to(Path(each).resolve()) for each in installed)
    return path.is_file() and not in_package and not any(p.endswith(kept_apart) for p in path.parts)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    _neighbours.clear()
    before, writes = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    # Cached bytecode misses an edit within the same second.
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            path = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
            if path.is_relative_to(folder) and _is_users(path):
                _neighbours.add(name)
