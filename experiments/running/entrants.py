"""The agents of an experiment, in forms that can be sent to a worker with no shared disk."""

import hashlib
import inspect
import sys
import tempfile
import traceback
import types
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from ...agents.lookup import baselines_of, build_agent
from ...agents.policies.archive import MOST_BYTES
from ...agents.policies.metadata import Metadata
from ...agents.registry import GUESS_WHO, Game
from ...envs.errors import GuessGymError, quoted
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
class Named:
    name: str

    def player(self, game: Game, setup: Any, seed: int) -> Any:
        return self.name


@dataclass(frozen=True)
class SavedFile:
    file: Attachment

    def player(self, game: Game, setup: Any, seed: int) -> Any:
        return _load(self.file, game, setup)


@dataclass(frozen=True)
class Code:
    """A class or a function in a user's file, which makes an agent from a setup."""

    file: Attachment
    factory: str
    options: dict[str, Any]

    def player(self, game: Game, setup: Any, seed: int) -> Any:
        # Run afresh for each cell, so that no cell depends on those before it.
        module = types.ModuleType(f"guessgym_agent_{self.file.digest[:12]}")
        sys.modules[module.__name__] = module
        try:
            exec(compile(self.file.content, self.file.name, "exec"), module.__dict__)
            factory = getattr(module, self.factory, None)
            if not callable(factory):
                raise GuessGymError(f"no class or function is called {quoted(self.factory)}")
            seeded = {"seed": seed} if "seed" in inspect.signature(factory).parameters else {}
            return factory(setup, **seeded | self.options)
        except (Exception, SystemExit) as error:
            raise GuessGymError(f"{self.file.name}: {describe(error)}") from error


@dataclass(frozen=True)
class Untrained:
    """Stands for a policy until the training with this key has made it."""

    key: str
    metadata: Metadata

    def player(self, game: Game, setup: Any, seed: int) -> Any:
        raise GuessGymError("its training did not finish")


@dataclass(frozen=True)
class MinimaxValue:
    """No player: the fewest mistakes that can be guaranteed on each word's length."""


Entrant = Named | SavedFile | Code | Untrained


def stand_in(game: Game) -> Named:
    """A player that costs nothing to build, for when only the games matter."""
    return Named("naive" if game is GUESS_WHO else "random")


def may_be_random(entrant: Entrant | MinimaxValue | None, game: Game) -> bool:
    if isinstance(entrant, Named):
        return hasattr(baselines_of(game).get(entrant.name), "choose_with_luck")
    return isinstance(entrant, Code)


def describe(error: BaseException) -> str:
    """One line, with the place in a user's code where there is one."""
    text = " ".join(str(error).split())
    if isinstance(error, GuessGymError):
        return text
    places = [
        f" (line {line} of {frame.f_code.co_filename})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith("guessgym_agent_")
    ]
    return f"{type(error).__name__}: {text}{''.join(places[-1:])}"


@lru_cache(maxsize=8)
def _load(file: Attachment, game: Game, setup: Any) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        path = file.unpack(scratch)
        try:
            # A .zip is attached only where the user has allowed code to run.
            return build_agent(path, game, setup, allow_pickle=True)
        except GuessGymError as error:
            raise GuessGymError(str(error).replace(str(path), file.name)) from None
