"""Loads a stable-baselines3 .zip. That unpickles, and so runs whatever code the file holds."""

import io
import json
import os
import zipfile
from typing import Any

from ...envs.errors import GuessGymError, quoted, require_extra
from ...envs.readers.text import read_bytes
from .consent import require_consent

_MOST_BYTES = 2**30


def load_sb3_zip(path: str | os.PathLike[str]) -> Any:
    """The DQN or PPO model, maskable or recurrent too, saved at `path`."""
    require_consent(f"unpickles {quoted(os.fspath(path))}, which runs code", is_model=True)
    require_extra("train", "stable_baselines3", "sb3_contrib")
    from sb3_contrib import MaskablePPO, RecurrentPPO
    from stable_baselines3 import DQN, PPO
    from stable_baselines3.common.save_util import load_from_zip_file

    content = read_bytes(path, _MOST_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            fields = set(json.loads(archive.read("data")))
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
        raise GuessGymError(f"{path} is not a whole stable-baselines3 .zip") from None
    # The file does not name its algorithm, but each one saves fields of its own.
    algorithm: Any = (
        DQN if "exploration_fraction" in fields and "n_quantiles" not in fields else PPO
    )
    if algorithm is PPO and "clip_range" not in fields:
        raise GuessGymError(f"{path} holds no MaskablePPO, PPO or DQN model; load it yourself")
    if algorithm is PPO:
        policy = (load_from_zip_file(io.BytesIO(content), device="cpu")[0] or {})["policy_class"]
        for kind in (MaskablePPO, RecurrentPPO):
            algorithm = (
                kind if issubclass(policy, next(iter(kind.policy_aliases.values()))) else algorithm
            )
    return algorithm.load(io.BytesIO(content), device="cpu")
