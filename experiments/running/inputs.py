"""Reads all that a config points to, so that it can travel with the work, and notes digests."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ...agents.config_files import read_settings
from ...agents.loading.consent import require_consent
from ...agents.loading.game_files import GAME_FILES
from ...agents.loading.reads import Reads
from ...agents.loading.source import Source, kind_of
from ...agents.policies.archive import read_policy
from ...baselines.agent import Agent, RandomAgent
from ...envs.core.engine import Options
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ...envs.storage import located, looks_like_a_path
from ..config import OwnAgent
from .attachments import Attachment, rewritten
from .entrants import Attached, Entrant, Retired, Served
from .manifest import FIRST_REVISION, Manifest, player_label

_MOST_FILES = 1000


class Inputs:
    def __init__(self, folder: Path, out: Path | None, saved: Manifest | None) -> None:
        """`folder` is the config's, and `out` the run's, which may hold a `saved` run."""
        self.digests: dict[str, str] = {}
        """Of what makes this experiment the one that it is."""
        self.folder = folder
        self.saved = saved
        self._out = out and self.place(out.absolute())
        self._files: dict[Path, Attachment] = {}

    def arguments(self, settings: Options, game: GameSpec, defaults: bool) -> dict[str, Any]:
        """Environment arguments, with users' word lists and boards in place of their paths."""
        for path in GAME_FILES.get(game.name, ()):
            self._pinned("game", path)
        engine = game.part("engine")
        given = read_settings(settings, game.name, self.folder)
        arguments = dict(given)
        for name, kind in engine.files.items():
            source = arguments.get(name, engine.default_of(name) if defaults else None)
            if source is not None:
                data = kind.load(source, given)
                if isinstance(source, str):
                    self.digests[f"{name} {self.relative(source)}"] = data.digest
                elif isinstance(source, list) and kind.lists_files:
                    self.digests[f"{name} {', '.join(map(self.relative, source))}"] = data.digest
                if not (isinstance(source, str) and source in kind.bundled):
                    arguments[name] = data
        return arguments

    def agent(self, name: str, game: GameSpec) -> Entrant:
        """A baseline, a shipped policy, or the path of another."""
        if kind_of(name) != "name":
            return self.attached(name)
        if self.is_retired(name, game):
            return Retired(name, description="A learned policy that shipped with the game.")
        # Only our own kind of agent is known to be deterministic.
        factory = game.baselines().get(name, Agent)
        ours = isinstance(factory, type) and issubclass(factory, Agent)
        return Entrant(
            name,
            description=game.describe(name),
            stochastic=not ours or issubclass(factory, RandomAgent),
            runs_code=name in game.added_agents,
        )

    def is_retired(self, name: object, game: GameSpec) -> bool:
        was_known = self.saved and player_label(name, game.name) in self.saved.players
        return bool(was_known) and name not in game.agent_names()

    def served(self, agent: OwnAgent) -> Served:
        if not (agent.model and agent.base_url):
            raise GuessGymError("give a model and a base_url, or --model and --base-url")
        require_consent(f"config sends prompts and any key to {agent.base_url}")
        description = f"The language model {agent.model}."
        return Served(agent.model, agent, description=description, stochastic=True)

    def attached(
        self, source: str, wrappers: Sequence[str] = (), options: Options | None = None
    ) -> Attached:
        """A policy or code, with the files that the config names for it."""
        files: list[Attachment] = []
        loose_files: list[Attachment] = []

        def attach(written: str) -> str:
            source = Source.of(written)
            files.append(self._pinned("code" if source.kind == "code" else "policy", source.path))
            return str(source.at(files[-1].path))

        def resolve(text: str) -> str:
            if not self.leads_somewhere(text):
                return text
            loose_files.extend(map(self._attachment, self._files_at(text)))
            return str(self.place(text))

        name = attach(source)
        wrapped = tuple(each if kind_of(each) == "name" else attach(each) for each in wrappers)
        options = {key: rewritten(value, resolve) for key, value in (options or {}).items()}
        has_code = "code" in map(kind_of, [name, *wrapped])
        return Attached(
            name,
            tuple(files),
            tuple(loose_files),
            wrapped,
            options,
            stochastic=has_code,
            runs_code=has_code or kind_of(name) == "model",  # A pickle imports its classes.
        )

    def with_files(self, entrant: Attached, reads: Reads, named: Iterable[str] = ()) -> Attached:
        """With the files that its code read as it was made, and those that the config names."""
        read = {path for path in reads.digests if path.is_file() and not self.is_output(path)}
        fixed = (read - reads.written).union(*map(self._files_at, named))
        attached = {Path(file.path) for file in entrant.files}
        files = [self._pinned("file", path) for path in sorted(fixed - attached)]
        loose_files = map(self._attachment, sorted(read - fixed))
        opens_data = any(path.suffix != ".py" for path in read | fixed)
        return replace(
            entrant,
            files=(*entrant.files, *files),
            loose_files=(*entrant.loose_files, *loose_files),
            workdir=str(Path.cwd()) if opens_data else None,
        )

    def leads_somewhere(self, text: str) -> bool:
        """Whether it is the path of a file or folder. The bare name of a folder is only a word."""
        return looks_like_a_path(text, self.folder) and os.path.exists(self.place(text))  # noqa: PTH110

    def is_output(self, path: Path) -> bool:
        """Whether it lies in the run's own folder."""
        return self._out is not None and path.is_relative_to(self._out)

    def relative(self, path: str | Path) -> str:
        """As the config would write it, so that moving both changes no run's identity."""
        inside = Path(path).is_relative_to(self.folder)
        return Path(path).relative_to(self.folder).as_posix() if inside else str(path)

    def place(self, path: str | Path) -> Path:
        return Path(os.path.abspath(located(path, self.folder)))  # noqa: PTH100

    def _files_at(self, path: str) -> list[Path]:
        """A file, or those in a folder."""
        place = self.place(path)
        if not place.exists():
            raise GuessGymError(f"cannot read {place}: no such file")
        files = []
        for file in place.rglob("*") if place.is_dir() else [place]:
            if file.is_file() and file.suffix != ".pyc" and not self.is_output(file):
                files.append(file)
            if len(files) > _MOST_FILES:
                raise GuessGymError(f"{place} holds more than the limit of {_MOST_FILES:,} files")
        return sorted(files)

    def _pinned(self, kind: str, path: str | Path) -> Attachment:
        """A file that the experiment would be another without."""
        file = self._attachment(self.place(path))
        self.digests[f"{kind} {self.relative(file.path)}"] = file.digest
        return file

    def _attachment(self, place: Path) -> Attachment:
        if place not in self._files:
            self._files[place] = Attachment.of(str(place))
        return self._files[place]


def revisions(names: Iterable[object], game: GameSpec) -> dict[str, str]:
    """Of the built-in players among these names: their `revision`, or their weights' digest."""
    found = {}
    for name in names:
        if not isinstance(name, str) or name not in game.agent_names():
            continue
        if factory := game.baselines().get(name):
            revision = str(getattr(factory, "revision", FIRST_REVISION))
        else:
            revision = _weights_digest(game.policies[name])
        found[player_label(name, game.name)] = revision
    return found


@cache
def _weights_digest(path: Path) -> str:
    weights = read_policy(path).weights
    return hashlib.sha256(b"".join(weights[key].tobytes() for key in sorted(weights))).hexdigest()
