"""Users' own Python files, named as "FILE.py:NAME", and the files that they read."""

import importlib
import os
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from ..envs.core.players import keywords_of
from ..envs.errors import GuessGymError, quoted
from ..envs.readers.text import read_bytes

_PREFIX = "guessgym_agent_"
_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)
_neighbours: set[str] = set()


def is_code(source: object) -> bool:
    return isinstance(source, str) and ".py:" in source and source.rpartition(":")[2].isidentifier()


def require_consent(allowed: bool, what: str) -> None:
    if not allowed:
        raise GuessGymError(f"this {what}; if you trust it, pass --allow-code or allow_code=True")


def run_code(
    source: str, *arguments: Any, options: Mapping[str, Any] | None = None, **offered: Any
) -> Any:
    """Call the class or function with `arguments`, `options`, and the `offered` that it names.

    The file and the neighbours that it imports run afresh, so no call depends on an earlier one.
    """
    place, _, name = source.rpartition(":")
    path = Path(os.path.expanduser(place)).absolute()  # noqa: PTH111
    content = read_bytes(path)
    module = sys.modules[_PREFIX + path.stem] = types.ModuleType(_PREFIX + path.stem)
    module.__file__ = str(path)
    try:
        with _importing_from(path.parent):
            exec(compile(content, path, "exec"), module.__dict__)
            factory = getattr(module, name, None)
            if not callable(factory):
                raise GuessGymError(f"no class or function is called {quoted(name)}")
            taken = {key: offered[key] for key in keywords_of(factory, offered)}
            return factory(*arguments, **{**taken, **(options or {})})
    except (Exception, SystemExit) as error:
        raise GuessGymError(f"{path.name}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """One line, with the place in a user's code where there is one."""
    text = " ".join(str(error).split())
    if isinstance(error, GuessGymError):
        return text
    places = [
        f" (line {line} of {Path(frame.f_code.co_filename).name})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (name := frame.f_globals.get("__name__", "")).startswith(_PREFIX) or name in _neighbours
    ]
    return f"{type(error).__name__}: {text}{''.join(places[-1:])}"


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collects the files that Python opens for reading meanwhile, installed packages' aside."""
    _listen()
    found: set[Path] = set()
    token = _opened.set(found)
    try:
        yield found
    finally:
        _opened.reset(token)
        found -= {path for path in found if not _is_users(path)}


@cache
def _listen() -> None:
    def note(event: str, details: tuple[Any, ...]) -> None:
        found = _opened.get() if event == "open" else None
        if found is not None and not isinstance(details[0], int) and not details[2] & 3:
            found.add(Path(os.path.abspath(os.fsdecode(details[0]))))  # noqa: PTH100

    sys.addaudithook(note)


def _is_users(path: Path) -> bool:
    ours = Path(__file__).parents[1]
    installed = [sys.prefix, sys.base_prefix, "/proc", "/sys", "/etc", "/usr/lib", "/usr/share"]
    installed += [str(ours / layer) for layer in ("envs", "baselines", "agents", "experiments")]
    outside = not any(map(path.is_relative_to, installed)) and "site-packages" not in path.parts
    return outside and path.is_file() and not path.parent.name.endswith(("__pycache__", "-info"))


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """The folder stays on the path, at its end, for imports that a method makes later."""
    for name in _neighbours:
        sys.modules.pop(name, None)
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
        sys.path += [] if str(folder) in sys.path else [str(folder)]
        for name, module in list(sys.modules.items()):
            path = Path(getattr(module, "__dict__", {}).get("__file__") or "")
            if path.is_relative_to(folder) and _is_users(path) and name != "__main__":
                _neighbours.update({name} - before)
                if name not in before and (found := _opened.get()) is not None:
                    found.add(path)
