"""Trains a policy from a config."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...envs.errors import GuessGymError, require_extra
from ...envs.storage import clear_partial_files
from ..loading.consent import consenting
from .config import ConfigSource, TrainConfig, load_train_config

__all__ = ["train"]

_NEEDED = "stable_baselines3", "sb3_contrib", "tensorboard"


def train(
    config: ConfigSource,
    out: str | os.PathLike[str],
    progress: Callable[[int, int], None] | None = None,
    *,
    allow_code: bool = False,
) -> Path:
    """Train into the folder `out`, and return the path of the policy.

    `config` is a bundled config's name, a path, or a dictionary with a config's keys. Called again
    with the same config, or with more steps, it goes on from the last checkpoint. `progress` gets
    the steps done and their total. `allow_code` lets the config run the Python files that it names.
    """
    with consenting(allow_code):
        return run_training(load_train_config(config), Path(out), progress)


def run_training(
    config: TrainConfig,
    folder: Path,
    progress: Callable[[int, int], None] | None = None,
    keep_rounds: bool = False,
) -> Path:
    """With `keep_rounds`, it also leaves the policies that `kept_rounds` lists."""
    require_extra("train", *_NEEDED)
    from .checkpoint import open_checkpoint
    from .trainer import CHECKPOINT, Trainer, private_globals

    if folder.exists() and not folder.is_dir():
        raise GuessGymError(f"{folder} is not a folder")
    has_results = any(folder.glob("*.npz")) or any(folder.glob("curve.*"))
    if has_results and not (folder / CHECKPOINT).exists():
        raise GuessGymError(f"{folder} holds results but no checkpoint; choose another folder")
    with private_globals(config.threads, config.device):
        trainer = Trainer(config, open_checkpoint(folder / CHECKPOINT).old_rules)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / ".lock", blocking=False):
                clear_partial_files(folder)
                # Again, since another training may have written it before the lock was ours.
                checkpoint = open_checkpoint(folder / CHECKPOINT)
                report = progress or (lambda done, total: None)
                return trainer.run(folder, checkpoint, report, keep_rounds)
        except Timeout:
            raise GuessGymError(f"another training is running in {folder}") from None


def check_training(config: ConfigSource) -> Callable[[Any], object]:
    """Raise for a mistake in the config; gives a check that its policy will play in a setup."""
    require_extra("train", *_NEEDED)
    from .trainer import Trainer, private_globals

    # The device is looked for where the training runs, which may be another machine.
    on_cpu = load_train_config(config).model_copy(update={"device": "cpu"})
    with private_globals(1):
        return Trainer(on_cpu).setup_check()
