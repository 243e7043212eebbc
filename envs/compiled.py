"""The decorator that every numba kernel uses."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's cache notices edits to a kernel's own file only. So a kernel calls helpers from its own
# file or from intrinsics.py, whose checksum becomes part of the name that it is cached under.
_INTRINSICS_CHECKSUM = zlib.crc32(Path(__file__).with_name("intrinsics.py").read_bytes())


def kernel(function: Function) -> Function:
    """Compile on first use: serial, so that forking is safe, and cached where that is possible."""
    function.__qualname__ += f"_{_INTRINSICS_CHECKSUM:08x}"
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, numba.njit(**options)(function))
