"""The agents of an experiment, in forms that can be sent to a worker."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...agents.language.model import LanguageModel
from ...agents.language.server import ChatServer
from ...agents.loading.consent import Consent, consent_given
from ...agents.loading.source import Source
from ...agents.players import build_agent, load_wrapper
from ...envs.core.engine import Engine
from ...envs.core.spec import GameSpec
from ...envs.core.text import Dialogue
from ...envs.core.wrapped import Wrapped
from ...envs.errors import GuessGymError
from ..config import OwnAgent
from .attachments import Attachment, Copies, Originals

_copies_of = lru_cache(maxsize=8)(Copies)


@dataclass(frozen=True)
class Entrant:
    """An agent by its name."""

    name: str
    _: KW_ONLY
    description: str = ""
    stochastic: bool = False
    """Whether it may play otherwise in the same position."""
    runs_code: bool = False
    """Whether it runs code of the user's, which may read any file."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return self.name


@dataclass(frozen=True)
class Bound(Entrant):
    """No player: a figure that the game's scoring works out."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return None


@dataclass(frozen=True)
class Retired(Entrant):
    """A policy that shipped with the release that began the run. Its saved cells still count."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        raise GuessGymError(f"{self.name} no longer ships with guessgym")


@dataclass(frozen=True)
class Untrained(Entrant):
    """Stands for a policy until it is trained. Its name is the agent's and the seed."""

    check: Any = field(repr=False)
    trainings: tuple[str, ...]
    """The keys of those that decide it: its own, or all of a sweep."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        raise GuessGymError("its training did not finish")


@dataclass(frozen=True)
class Attached(Entrant):
    """A saved policy or a user's code, named by its absolute path, with all the files it needs."""

    files: tuple[Attachment, ...] = ()
    """What the player is made from. It plays with these as they were when the run was planned."""
    loose_files: tuple[Attachment, ...] = ()
    """Those that its code may write to: any that an option names, or that it opened to write."""
    wrappers: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    follows_seed: bool = False
    """Whether the study's seed makes it, so that another seed may make a better player."""
    workdir: str | None = None
    """Where the code ran when it opened files, perhaps by their relative paths."""

    @property
    def source(self) -> Source:
        return Source.of(self.name)

    def player(self, engine: Engine[Any], seed: int) -> Any:
        with self.unpacked() as files:
            return self.made(engine, seed, files)

    @contextmanager
    def unpacked(self) -> Iterator[Originals]:
        """Copies stand in on a worker that lacks the files, or if one was edited during the run."""
        files = Originals() if self._is_in_place() else _copies_of(self.files + self.loose_files)
        if self.workdir:
            files.place(self.workdir).mkdir(parents=True, exist_ok=True)
        try:
            with chdir(files.place(self.workdir)) if self.workdir else nullcontext():
                yield files
        except GuessGymError as error:
            raise GuessGymError(str(error).replace(files.root, "")) from error.__cause__

    def made(self, engine: Engine[Any], seed: int, files: Originals) -> Any:
        source, game, setup = Source.of(files.moved(self.name)), engine.game, engine.setup
        if source.kind == "code":
            options = files.moved(self.options)
            player = build_agent(source, game, setup, seed, engine.other_side(), options=options)
        else:
            player = _policy(source, game, setup, self.files, consent_given())
        wrappers = [load_wrapper(files.moved(wrapper)) for wrapper in self.wrappers]
        return Wrapped(player, wrappers) if wrappers else player

    def _is_in_place(self) -> bool:
        needed = [self.workdir or ".", *(file.path for file in self.loose_files)]
        return all(map(os.path.exists, needed)) and all(file.is_in_place() for file in self.files)


@dataclass(frozen=True)
class Served(Entrant):
    """A language model on a server."""

    agent: OwnAgent
    replies: Path | None = None

    def server(self) -> ChatServer:
        agent = self.agent
        calling = agent.request, agent.timeout, agent.max_retries, agent.api_key_env
        return ChatServer(self.name, str(agent.base_url), *calling)

    def player(self, engine: Engine[Any], seed: int) -> Any:
        agent = self.agent
        Dialogue(engine, **agent.text)  # A mistake shows before anything is paid for.
        return LanguageModel(self.server(), agent.concurrency, self.replies, **agent.text)


@lru_cache(maxsize=8)
def _policy(
    source: Source, game: GameSpec, setup: Any, files: tuple[Attachment, ...], consent: Consent
) -> Any:
    """The last two are part of the key: a change to either loads it again."""
    return build_agent(source, game, setup)
