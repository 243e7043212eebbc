"""The decorators that every numba kernel uses. Only speed depends on numba's private parts."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from .version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy"}
# Python never calls an inlined part, and its wrappers would take much of the time to compile.
_INLINED = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
with suppress(AttributeError):
    # Counting the references to each array of a named state would double the time of a step.
    if numba.core.options.DefaultOptions._nrt:
        _INLINED["_nrt"] = False


def kernel(function: Function) -> Function:
    """Compile on first use: serial, so that forking is safe, and cached where that is possible."""
    # numba names the cache's files after this, and notices edits to the kernel's own file alone.
    # Without the version, an upgrade that changed only a helper would go on running the old one.
    function.__qualname__ += "_v" + __version__.replace(".", "_")
    try:
        compiled: Any = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))
    with suppress(AttributeError):
        cache = compiled._cache
        cache.load_overload = _forgiving(cache.load_overload, cache.flush)
        cache.save_overload = _forgiving(cache.save_overload, cache.flush)
    return cast(Function, compiled)


def _forgiving(use_cache: Callable[..., Any], empty_cache: Callable[[], None]) -> Any:
    """A damaged file or a full disk costs only the time to compile."""

    def attempt(*arguments: Any) -> Any:
        try:
            return use_cache(*arguments)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                empty_cache()  # Its index may point to damaged or older code.
            return None

    return attempt


def inlined(function: Function) -> Function:
    """A part of other kernels, which is compiled into them. It can make no array."""
    return cast(Function, numba.njit(**_INLINED)(function))
