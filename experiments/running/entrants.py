"""The agents of an experiment, in forms that can be sent to a worker with no shared disk."""

import hashlib
import tempfile
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from ...agents.code import run_code
from ...agents.lookup import build_agent
from ...agents.policies.archive import MOST_BYTES
from ...agents.sb3_zip import is_zip
from ...baselines.agent import Agent, RandomAgent
from ...envs.core.engine import Engine
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ...envs.readers.text import read_bytes


@dataclass(frozen=True)
class Attachment:
    """A user's file."""

    name: str
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, path: str) -> Self:
        return cls(Path(path).name, read_bytes(path, MOST_BYTES))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def unpack(self, scratch: str) -> Path:
        path = Path(tempfile.mkdtemp(dir=scratch), self.name)
        path.write_bytes(self.content)
        return path


@dataclass(frozen=True)
class Entrant:
    """An agent by its name, which is all that the other kinds have in common."""

    name: str

    @property
    def runs_code(self) -> bool:
        return isinstance(self, Code) or (isinstance(self, SavedFile) and is_zip(self.file.name))

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return self.name

    def may_be_random(self, game: GameSpec) -> bool:
        """Only our own kind of agent is known to be deterministic."""
        if type(self) is not Entrant:
            return isinstance(self, Code)
        factory = game.baselines().get(self.name, Agent)
        ours = isinstance(factory, type) and issubclass(factory, Agent)
        return not ours or issubclass(factory, RandomAgent)


@dataclass(frozen=True)
class Bound(Entrant):
    """No player: a figure that the game's scoring works out."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return None


@dataclass(frozen=True)
class SavedFile(Entrant):
    file: Attachment

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return _load(self.file, engine.game, engine.setup)


@dataclass(frozen=True)
class Code(Entrant):
    """A class or a function in a user's file, which makes an agent from a setup."""

    file: Attachment
    options: dict[str, Any]

    def player(self, engine: Engine[Any], seed: int) -> Any:
        with tempfile.TemporaryDirectory() as scratch:
            source = f"{self.file.unpack(scratch)}:{self.name}"
            return run_code(source, engine.setup, options=self.options, seed=seed)


@dataclass(frozen=True)
class Untrained(Entrant):
    """Stands for a policy until the training whose key is its name has made it."""

    check: Any

    def player(self, engine: Engine[Any], seed: int) -> Any:
        raise GuessGymError("its training did not finish")


@lru_cache(maxsize=8)
def _load(file: Attachment, game: GameSpec, setup: Any) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        path = file.unpack(scratch)
        try:
            # A .zip is attached only where the user has allowed code to run.
            return build_agent(path, game, setup, allow_pickle=True)
        except GuessGymError as error:
            raise GuessGymError(str(error).replace(str(path), file.name)) from None
