"""Reads all that a config points to, so that it can travel with the work, and notes digests."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...agents.code import require_consent
from ...agents.config_files import is_path, read_settings
from ...agents.policies.archive import read_policy
from ...agents.sb3_zip import is_zip
from ...envs.core.engine import Options
from ...envs.core.spec import GameSpec
from ...envs.errors import quoted
from ...envs.storage import located
from .entrants import Attachment, Code, Entrant, SavedFile


class Inputs:
    def __init__(self, folder: Path, allow_code: bool, saved: Mapping[str, str]) -> None:
        """`saved` are the digests of the run that is being finished, if any."""
        self.digests: dict[str, str] = {}
        self.folder = folder
        self._allow_code = allow_code
        self._saved = saved
        self._files: dict[str, Attachment] = {}

    def arguments(self, settings: Options, game: GameSpec, defaults: bool) -> dict[str, Any]:
        """Environment arguments, with users' word lists and boards in place of their paths."""
        engine = game.part("engine")
        arguments = read_settings(settings, game.name, self.folder)
        for name, kind in engine.files.items():
            source = arguments.get(name, engine.default_of(name) if defaults else None)
            if source is not None:
                data = kind.load(source)
                if isinstance(source, str):
                    self.note(f"{name} {self.relative(source)}", data.digest)
                if not (isinstance(source, str) and source in kind.bundled):
                    arguments[name] = data
        return arguments

    def agent(self, name: str, game: GameSpec) -> Entrant:
        """A baseline, a shipped policy, or the path of another."""
        if is_path(name):
            return self.policy(name)
        if name in game.policies:
            # A run goes on with the policy that had this name when it began.
            label = f"weights {name} {game.name}"
            if saved := self._saved.get(label):
                name = next((n for n, p in game.policies.items() if _weights(p) == saved), name)
            self.note(label, _weights(game.policies[name]))
        return Entrant(name)

    def policy(self, path: str) -> SavedFile:
        if is_zip(path):
            what = f"config loads the model {quoted(path)}, and a .zip can run code"
            require_consent(self._allow_code, what)
        return SavedFile("", self._file("policy", path))

    def code(self, place: str, options: dict[str, Any]) -> Code:
        path, _, factory = place.rpartition(":")
        require_consent(self._allow_code, f"config runs the Python file {quoted(path)}")
        return Code(factory, self._file("code", path), options)

    def note(self, what: str, digest: str) -> None:
        self.digests[what] = digest

    def relative(self, path: str) -> str:
        """As the config would write it, so that moving both changes no run's identity."""
        inside = Path(path).is_relative_to(self.folder)
        return Path(path).relative_to(self.folder).as_posix() if inside else path

    def _file(self, kind: str, path: str) -> Attachment:
        place = str(located(path, self.folder))
        if place not in self._files:
            self._files[place] = Attachment.of(place)
            self.note(f"{kind} {self.relative(place)}", self._files[place].digest)
        return self._files[place]


@cache
def _weights(path: Path) -> str:
    weights = read_policy(path).weights
    return hashlib.sha256(b"".join(weights[key].tobytes() for key in sorted(weights))).hexdigest()
