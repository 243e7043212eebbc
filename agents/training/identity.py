"""Whether a checkpoint belongs to a training: the same config, data and players."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ...envs.readers.text import read_bytes
from ...envs.storage import looks_like_a_path
from ..loading.game_files import GAME_FILES
from ..loading.source import Source
from ..policies.archive import MOST_BYTES, read_policy
from .checkpoint import Checkpoint
from .config import SELF, TrainConfig
from .environments import Environments

Settings = Mapping[str, Any]

# Checkpoints before version 3 record no players. These revisions are as old as those versions.
_FIRST_VERSION_WITH = {
    "1": 1,
    "e607455e9ab322a3": 1,  # Guess Who's pretrained
    "6373b4ecc55773c3": 2,  # Hangman's pretrained
    "9079a408f80c610a": 2,  # The cheater's pretrained
    "97b36c5757bc13e3": 2,  # any-board
}


class PlayerChangedError(GuessGymError):
    """A built-in player is no longer the one that a training began with."""


class Identity:
    """What one training depends on."""

    def __init__(self, config: TrainConfig, envs: Environments, network: Any) -> None:
        self._settings = config.portable()
        self._last_phase = "rl" if config.rl or not config.warm_start else "warm_start"
        self._data = _list_digests(config, envs) + _file_digests(config, envs)
        self._data += getattr(network, "code", {}).values()
        self._players = _built_in_players(config, envs)

    def claim(self, checkpoint: Checkpoint, folder: Path, steps: int) -> None:
        """Make the checkpoint this training's. It may only have had fewer `steps` to make."""
        if checkpoint.curve and not self._continues(checkpoint, folder, steps):
            raise GuessGymError(
                f"{folder} holds a training with another config or other data; choose another "
                f"folder, or change only {self._last_phase}.steps, upwards, "
                f"and {self._last_phase}.rounds"
            )
        checkpoint.identity = self._digest(self._settings)
        checkpoint.settings = self._settings
        if not self._changed_players(checkpoint):
            checkpoint.players = self._players

    def require_same_players(self, checkpoint: Checkpoint, folder: Path) -> None:
        if changed := self._changed_players(checkpoint):
            reached = folder / f"{checkpoint.curve[-1]['phase']}.npz"
            raise PlayerChangedError(
                f"the built-in {' and '.join(changed)} changed after the training in {folder} "
                f"began, so it cannot go on; train into another folder, afresh or with "
                f"start_from={reached}"
            )

    def _continues(self, checkpoint: Checkpoint, folder: Path, steps: int) -> bool:
        if checkpoint.identity == self._digest(self._settings):
            return True
        first = folder / f"{checkpoint.curve[1]['phase']}.npz"
        earlier = checkpoint.settings or read_policy(first).metadata.settings
        return (
            checkpoint.identity == self._digest(earlier)
            and self._fixed_part(earlier) == self._fixed_part(self._settings)
            and checkpoint.curve[-1]["steps"] <= steps
        )

    def _changed_players(self, checkpoint: Checkpoint) -> list[str]:
        def is_same(name: str, revision: str) -> bool:
            if checkpoint.players is None:
                return _FIRST_VERSION_WITH.get(revision, 3) <= checkpoint.first_version
            return checkpoint.players.get(name) == revision

        return [name for name, revision in self._players.items() if not is_same(name, revision)]

    def _digest(self, settings: Settings) -> str:
        return hashlib.sha256(json.dumps([settings, self._data]).encode()).hexdigest()

    def _fixed_part(self, settings: Settings) -> Any:
        """Without the length, and without the encoding, for which the data's digests answer."""
        phase = {**settings.get(self._last_phase, {}), "steps": None, "rounds": None}
        env = {**settings.get("env", {}), "encoding": None}
        return json.loads(json.dumps({**settings, self._last_phase: phase, "env": env}))


def _list_digests(config: TrainConfig, envs: Environments) -> list[str]:
    """Of the words or boards, which the portable config leaves out."""
    stated = envs.learning.facts(envs.setup).values()
    digests = [fact.digest for fact in stated if hasattr(fact, "digest")]
    other_files = list(envs.game.part("engine").files.items())[len(digests) :]
    for name, file in other_files:
        if (given := config.env.get(name)) is not None:
            digests.append(file.load(given, config.env).digest)
    return digests


def _file_digests(config: TrainConfig, envs: Environments) -> list[str]:
    """Of the user's policies and code, and of what that code read."""
    names = SELF, *envs.learning.own_teachers, *envs.game.agent_names()
    paths = [name for name in config.players() if name not in names and looks_like_a_path(name)]
    digests = [_file_digest(Source.of(path).path) for path in paths]
    digests += sorted(map(_file_digest, envs.code_files))
    digests += sorted(map(_file_digest, GAME_FILES.get(config.game, ())))
    return digests


def _built_in_players(config: TrainConfig, envs: Environments) -> dict[str, str]:
    """The revision of each, by name. An argument can name one too, as `word_weights` does."""
    named = [*config.players(), *envs.validated_against, *config.env.values()]
    if config.warm_start:
        named.append(envs.teacher_name())
    built_in = [name for name in named if isinstance(name, str) and name in envs.game.agent_names()]
    return {name: _revision(envs.game, name) for name in built_in}


def _revision(game: GameSpec, name: str) -> str:
    if name in game.policies:
        return _file_digest(game.policies[name])[:16]
    return str(getattr(game.baselines()[name], "revision", 1))


def _file_digest(path: str | Path) -> str:
    return hashlib.sha256(read_bytes(path, MOST_BYTES)).hexdigest()
