"""Users' own Python files, named as "FILE.py:NAME"."""

import importlib
import inspect
import os
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from ...envs.core.players import keywords_of
from ...envs.errors import GuessGymError, quoted
from ...envs.readers.text import read_bytes
from .consent import require_consent
from .reads import is_users
from .source import Source

_PREFIX = "guessgym_agent_"
_neighbours: set[str] = set()
"""The modules beside a user's file that it has imported."""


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
    _allow_late_imports()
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
    sys.modules.pop(_PREFIX + Path(source.path).stem, None)
    for name in list(sys.modules):
        if name in _neighbours or name.partition(".")[0] in _neighbours:
            del sys.modules[name]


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


@cache
def _allow_late_imports() -> None:
    sys.meta_path.append(_LateImports())


class _LateImports:
    """Finds the neighbours that a method imports, when their folder has left `sys.path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if path:  # A submodule, which its package finds.
            return None
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        files = (frame.f_code.co_filename for frame in frames if _in_users_code(frame))
        found = PathFinder.find_spec(name, [str(Path(file).parent) for file in files])
        if found:
            _neighbours.add(name)
        return found


def _in_users_code(frame: types.FrameType) -> bool:
    name = frame.f_globals.get("__name__", "")
    return bool(name.startswith(_PREFIX) or name in _neighbours)


@contextmanager
def without_bytecode() -> Iterator[None]:
    """None is cached meanwhile, since it would miss an edit within the same second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    _neighbours.clear()
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        with without_bytecode():
            yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            path = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
            if path.is_relative_to(folder) and is_users(path):
                _neighbours.add(name)
