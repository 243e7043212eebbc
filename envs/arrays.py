"""Names for the array types that cross module borders."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import GuessGymError, quoted

Array = NDArray[Any]
Bits = NDArray[np.uint64]
Bools = NDArray[np.bool_]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Masks = NDArray[np.int8]

AnyArray = TypeVar("AnyArray", bound=Array)


def as_array(name: str, given: object) -> Array:
    try:
        return np.asarray(given)
    except ValueError:
        raise GuessGymError(f"{name} must be an array, not {quoted(given)}") from None


def frozen(array: AnyArray) -> AnyArray:
    """Make an array read-only, as it must be before environments share it."""
    array.flags.writeable = False
    return array


def bit_sets(members: Bools) -> Bits:
    """Pack the last axis into 64-bit blocks, member 0 in the lowest bit."""
    packed = np.packbits(members, axis=-1, bitorder="little")
    padding = [(0, 0)] * (packed.ndim - 1) + [(0, -packed.shape[-1] % 8)]
    return np.ascontiguousarray(np.pad(packed, padding)).view(np.uint64)


def members_of(bits: Bits) -> Ints:
    """The members of one bit set, in order."""
    return np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little"))
