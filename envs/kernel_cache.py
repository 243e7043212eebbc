"""The cache of compiled kernels. It builds on classes that numba keeps private.

numba's own cache notices edits to a kernel's file only, and trusts whatever it finds on disk.
"""

import hashlib
import inspect
import pickle
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import caching


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A damaged file or a full disk costs only the time to compile."""

    options: object = None
    """All that the compiler is told, which is part of each file's key."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            # Not sooner: a kernel may call helpers that are defined below it.
            self._cache_file = _Files(self.cache_path, self._py_func, self.options)
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    """One kernel's files. Their names have no line number, so new code replaces the old."""

    def __init__(self, folder: str, function: Any, options: object) -> None:
        self._module = Path(function.__code__.co_filename).stem
        self._names = {function.__name__, *function.__globals__}
        packages = {_package(_Files), _package(function)}
        made_of = repr([options, *_ingredients(function, packages, set())])
        name = f"{self._module}.{function.__name__}.{sys.implementation.cache_tag}"
        super().__init__(folder, name, hashlib.sha256(made_of.encode()).digest())

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def _seal(self, key: Any, code: bytes) -> tuple[Any, ...]:
        """The index is written first, so it can point to older code, or to another process's."""
        return self._version, self._source_stamp, key, zlib.crc32(code)

    def load(self, key: Any) -> Any:
        seal, code = super().load(key) or (None, b"")
        return pickle.loads(code) if seal == self._seal(key, code) else None

    def save(self, key: Any, data: Any) -> None:
        for path in Path(self._cache_path).glob(f"{self._module}.*.nb[ic]"):
            if path.name.split(".")[1] not in self._names:  # The kernel is gone.
                path.unlink(missing_ok=True)
        code = self._dump(data)
        super().save(key, (self._seal(key, code), code))


def _package(value: Any) -> str:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]


def _ingredients(value: Any, packages: set[str], seen: set[Any]) -> Iterator[object]:
    """What compiling freezes: code, and the constants, helpers and named tuples that it names."""
    value = inspect.unwrap(value)
    ours = _package(value) in packages
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif not (ours and isinstance(value, FunctionType | type)):
        yield re.sub(r" at 0x\w+", "", repr(value))
    elif value not in seen:
        seen.add(value)
        parts = [part for pair in inspect.get_annotations(value).items() for part in pair]
        if isinstance(value, FunctionType):
            parts += _parts(value, packages)
        for part in parts:
            yield from _ingredients(part, packages, seen)


def _parts(function: FunctionType, packages: set[str]) -> Iterator[object]:
    yield function.__defaults__
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        yield code.co_code, code.co_names, [c for c in code.co_consts if c not in codes]
        named = [function.__globals__.get(name) for name in code.co_names]
        yield from named
        for module in filter(inspect.ismodule, named):
            if _package(module) in packages:
                yield from map(vars(module).get, code.co_names)
