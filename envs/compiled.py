"""The decorators that every numba kernel uses. Only speed depends on numba's private parts."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy"}
_INLINED = _OPTIONS | {"forceinline": True}
with suppress(AttributeError):
    # Counting the references to each array of a named state would double the time of a step.
    if numba.core.options.DefaultOptions._nrt:
        _INLINED["_nrt"] = False


def kernel(function: Function) -> Function:
    """Compile on first use: serial, so that forking is safe, and cached where that is possible."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(Exception):  # No cache folder is writable, or numba's classes have changed.
        from .kernel_cache import KernelCache

        compiled._cache = KernelCache(function)
        compiled._cache.options = _OPTIONS, _INLINED
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of other kernels, which is compiled into them. It can make no array."""
    return cast(Function, numba.njit(**_INLINED)(function))
