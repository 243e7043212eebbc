"""Reads all that a config points to, so that it can travel with the work, and notes digests."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...agents.config_files import read_settings
from ...agents.loading.consent import require_consent
from ...agents.loading.game_files import GAME_FILES
from ...agents.loading.source import Source, kind_of
from ...agents.policies.archive import read_policy
from ...baselines.agent import Agent, RandomAgent
from ...envs.core.engine import Options
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ...envs.storage import located, looks_like_a_path
from ..config import OwnAgent
from .entrants import Attached, Attachment, Entrant, Served, rewritten
from .manifest import Manifest

_MOST_FILES = 1000


class Inputs:
    def __init__(self, folder: Path, saved: Manifest | None) -> None:
        """`saved` is the run that is being finished, if any."""
        self.digests: dict[str, str] = {}
        self.folder = folder
        self._saved = saved
        self._files: dict[str, Attachment] = {}

    def arguments(self, settings: Options, game: GameSpec, defaults: bool) -> dict[str, Any]:
        """Environment arguments, with users' word lists and boards in place of their paths."""
        for path in GAME_FILES.get(game.name, ()):
            self._file("game", str(path))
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
        if name in game.policies:
            # A run goes on with the policy that had this name when it began.
            label = f"weights {name} {game.name}"
            if saved := self._saved and self._saved.digests.get(label):
                name = next((n for n, p in game.policies.items() if _weights(p) == saved), name)
            self.digests[label] = _weights(game.policies[name])
        # Only our own kind of agent is known to be deterministic.
        factory = game.baselines().get(name, Agent)
        ours = isinstance(factory, type) and issubclass(factory, Agent)
        stochastic = not ours or issubclass(factory, RandomAgent)
        return Entrant(name, description=game.describe(name), stochastic=stochastic)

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

        def attach(written: str) -> str:
            source = Source.of(written)
            files.append(self._file("code" if source.kind == "code" else "policy", source.path))
            return str(source.at(files[-1].path))

        def resolve(text: str) -> str:
            """Text that leads nowhere is left as it is, and so is a bare name of a folder."""
            named = looks_like_a_path(text, self.folder) and os.path.exists(self._place(text))  # noqa: PTH110
            if not named:
                return text
            files.extend(self.data_files(self._place(text)))
            return str(self._place(text))

        name = attach(source)
        wrapped = tuple(each if kind_of(each) == "name" else attach(each) for each in wrappers)
        options = {key: rewritten(value, resolve) for key, value in (options or {}).items()}
        has_code = "code" in map(kind_of, [name, *wrapped])
        return Attached(name, tuple(dict.fromkeys(files)), wrapped, options, stochastic=has_code)

    def with_files(self, entrant: Attached, paths: Iterable[Path | str]) -> Attached:
        """With the files that its code was seen to read, or is said to."""
        places = sorted(self._place(str(path)) for path in paths)
        if missing := [place for place in places if not place.exists()]:
            raise GuessGymError(f"cannot read {missing[0]}: no such file")
        files = dict.fromkeys([*entrant.files, *chain(*map(self.data_files, places))])
        opens = any(not f.path.endswith(".py") and f not in entrant.files for f in files)
        return replace(entrant, files=tuple(files), workdir=str(Path.cwd()) if opens else None)

    def data_files(self, place: Path) -> list[Attachment]:
        """A file, or those in a folder. One that is empty or newer than the run is an output."""
        paths = list(islice(place.rglob("*"), _MOST_FILES + 1)) if place.is_dir() else [place]
        if len(paths) > _MOST_FILES:
            raise GuessGymError(f"{place} holds more than the limit of {_MOST_FILES:,} files")
        return [
            self._file("file", str(path))
            for path in sorted(paths)
            if path.is_file() and (path.suffix == ".py" or not self._is_output(path))
        ]

    def relative(self, path: str) -> str:
        """As the config would write it, so that moving both changes no run's identity."""
        inside = Path(path).is_relative_to(self.folder)
        return Path(path).relative_to(self.folder).as_posix() if inside else path

    def _place(self, path: str) -> Path:
        return Path(os.path.abspath(located(path, self.folder)))  # noqa: PTH100

    def _is_output(self, path: Path) -> bool:
        saved = self._saved
        newer = (
            saved and saved.version > 1 and f"file {self.relative(str(path))}" not in saved.digests
        )
        return bool(newer) or not path.stat().st_size

    def _file(self, kind: str, path: str) -> Attachment:
        place = str(self._place(path))
        if place not in self._files:
            self._files[place] = Attachment.of(place)
            self.digests[f"{kind} {self.relative(place)}"] = self._files[place].digest
        return self._files[place]


@cache
def _weights(path: Path) -> str:
    weights = read_policy(path).weights
    return hashlib.sha256(b"".join(weights[key].tobytes() for key in sorted(weights))).hexdigest()
