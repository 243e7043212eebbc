"""Loads the .pkl that a VecNormalize saved. That runs whatever code the file holds."""

import pickle
from typing import Any

from ...envs.errors import GuessGymError, quoted
from ...envs.readers.text import read_bytes
from .consent import require_consent


def load_pickled_wrapper(path: str) -> Any:
    require_consent(f"unpickles the wrapper {quoted(path)}, which runs code")
    try:
        return pickle.loads(read_bytes(path))
    except (pickle.UnpicklingError, EOFError):
        raise GuessGymError(f"{path} is not a file that VecNormalize saved") from None
