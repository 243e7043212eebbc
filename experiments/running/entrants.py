"""The agents of an experiment, in forms that can be sent to a worker with no shared disk."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from ...agents.language.model import LanguageModel
from ...agents.language.server import ChatServer
from ...agents.loading.code import ORIGINAL_FOLDERS
from ...agents.loading.consent import Consent, consent_given
from ...agents.loading.players import build_agent, load_wrapper
from ...agents.loading.source import Source
from ...agents.policies.archive import MOST_BYTES
from ...envs.core.engine import Engine
from ...envs.core.spec import GameSpec
from ...envs.core.text import Dialogue
from ...envs.core.wrapped import Wrapped
from ...envs.errors import GuessGymError
from ...envs.readers.text import read_bytes
from ..config import OwnAgent


@dataclass(frozen=True)
class Attachment:
    """A user's file."""

    path: str
    digest: str
    content: bytes | None = field(repr=False, compare=False)
    """None where it is too large to send, and must lie at the same path on every worker."""

    @classmethod
    def of(cls, path: str, content: bytes | None = None) -> Self:
        if content is None and Path(path).is_file() and Path(path).stat().st_size > MOST_BYTES:
            with Path(path).open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest(), None)
        content = read_bytes(path) if content is None else content
        return cls(path, hashlib.sha256(content).hexdigest(), content)


class Copies:
    """Attachments as files again, laid out as they were, under a folder that goes with this."""

    def __init__(self, files: Iterable[Attachment]) -> None:
        self._scratch = tempfile.mkdtemp(prefix="guessgym-")
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        for file in files:
            copy = self.place(file.path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            ORIGINAL_FOLDERS[str(copy.parent)] = str(Path(file.path).parent)
            if file.content is None:
                try:
                    copy.symlink_to(file.path)
                except OSError:  # On Windows a link needs a privilege.
                    shutil.copyfile(file.path, copy)
            else:
                copy.write_bytes(file.content)

    def place(self, path: str | Path) -> Path:
        absolute = Path(os.path.abspath(path))  # noqa: PTH100
        return Path(self._scratch, quote(absolute.drive, safe=""), *absolute.parts[1:])

    def moved(self, value: Any) -> Any:
        """A value of a config, with each absolute path to one of the files leading to its copy."""

        def move(text: str) -> str:
            source = Source.of(text)
            copied = len(Path(source.path).parts) > 1 and Path(source.path).is_absolute()
            copied = copied and os.path.exists(self.place(source.path))  # noqa: PTH110
            return str(source.at(self.place(source.path))) if copied else text

        return rewritten(value, move)


_copies_of = lru_cache(maxsize=8)(Copies)


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """With every text changed, keys included."""
    if isinstance(value, dict):
        return {rewritten(key, change): rewritten(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [rewritten(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Entrant:
    """An agent by its name."""

    name: str
    _: KW_ONLY
    description: str = ""
    stochastic: bool = False
    """Whether it may play otherwise in the same position."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return self.name


@dataclass(frozen=True)
class Bound(Entrant):
    """No player: a figure that the game's scoring works out."""

    def player(self, engine: Engine[Any], seed: int) -> Any:
        return None


@dataclass(frozen=True)
class Untrained(Entrant):
    """Stands for a policy until it is trained. Its name is the agent's and the seed."""

    check: Any = field(repr=False)

    def player(self, engine: Engine[Any], seed: int) -> Any:
        raise GuessGymError("its training did not finish")


@dataclass(frozen=True)
class Attached(Entrant):
    """A saved policy or a user's code, named by its absolute path, with all the files it needs."""

    files: tuple[Attachment, ...] = ()
    wrappers: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    follows_seed: bool = False
    """Whether the study's seed makes it, so that another seed may make a better player."""
    workdir: str | None = None
    """Where the code ran when it opened files by their relative paths."""

    @property
    def source(self) -> Source:
        return Source.of(self.name)

    def player(self, engine: Engine[Any], seed: int) -> Any:
        with self.unpacked() as moved:
            return self.made(engine, seed, moved)

    @contextmanager
    def unpacked(self) -> Iterator[Callable[[Any], Any]]:
        """Yields what leads paths to copies of the files, which no later change can reach."""
        copies = _copies_of(self.files)
        if self.workdir:
            copies.place(self.workdir).mkdir(parents=True, exist_ok=True)
        try:
            with chdir(copies.place(self.workdir)) if self.workdir else nullcontext():
                yield copies.moved
        except GuessGymError as error:
            text = str(error).replace(f"{copies.place(self.name).parent}{os.sep}", "")
            raise GuessGymError(text) from error.__cause__

    def made(self, engine: Engine[Any], seed: int, moved: Callable[[Any], Any]) -> Any:
        source, game, setup = Source.of(moved(self.name)), engine.game, engine.setup
        if source.kind == "code":
            options = moved(self.options)
            player = build_agent(source, game, setup, seed, engine.other_side(), options=options)
        else:
            player = _policy(source, game, setup, self.files, consent_given())
        wrappers = [load_wrapper(moved(wrapper)) for wrapper in self.wrappers]
        return Wrapped(player, wrappers) if wrappers else player


@dataclass(frozen=True)
class Served(Entrant):
    """A language model on a server."""

    agent: OwnAgent
    replies: Path | None = None

    def player(self, engine: Engine[Any], seed: int) -> Any:
        agent = self.agent
        calling = agent.request, agent.timeout, agent.max_retries, agent.api_key_env
        Dialogue(engine, **agent.text)  # A mistake shows before anything is paid for.
        server = ChatServer(self.name, str(agent.base_url), *calling)
        return LanguageModel(server, agent.concurrency, self.replies, **agent.text)


@lru_cache(maxsize=8)
def _policy(
    source: Source, game: GameSpec, setup: Any, files: tuple[Attachment, ...], consent: Consent
) -> Any:
    """The last two are part of the key: a change to either loads it again."""
    return build_agent(source, game, setup)
