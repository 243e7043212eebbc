"""Reads all that a config points to, so that it can travel with the work, and notes digests."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...agents.config_files import AgentName, Settings
from ...agents.lookup import PRETRAINED
from ...agents.paths import located
from ...agents.policy_files import read_source
from ...agents.registry import Game
from ...agents.sb3_zip import is_zip
from ...envs.errors import GuessGymError, quoted
from ...envs.games import Options
from ...envs.guess_who import Board, board_sources
from ...envs.hangman import word_sources
from ...envs.hangman.words import WordList
from .entrants import Attachment, Code, Named, SavedFile

_SETTINGS: TypeAdapter[dict[str, Any]] = TypeAdapter(Settings)
_AGENT_NAME: TypeAdapter[str] = TypeAdapter(AgentName)


class Luggage:
    def __init__(self, folder: Path, allow_code: bool) -> None:
        self.digests: dict[str, str] = {}
        self.folder = folder
        self._allow_code = allow_code
        self._files: dict[str, Attachment] = {}
        self._shipped: set[Game] = set()

    def arguments(self, settings: Options) -> dict[str, Any]:
        """Environment arguments, with users' word lists and boards in place of their paths."""
        arguments = _SETTINGS.validate_python(settings, context={"folder": self.folder})
        for name, source in arguments.items():
            data: WordList | Board
            if name in ("words", "hard_words") and source is not None:
                data = word_sources.load_words(source)
            elif name == "board":
                data = board_sources.load_board(source)
            else:
                continue
            if isinstance(source, str):
                self.note(f"{name} {self.relative(source)}", data.digest)
            if source not in (*word_sources.BUNDLED, *board_sources.BUNDLED):
                arguments[name] = data
        return arguments

    def agent(self, name: str, game: Game) -> Named | SavedFile:
        """A baseline, the shipped policy, or the path of another."""
        if Path(_AGENT_NAME.validate_python(name, context={"folder": self.folder})).is_absolute():
            return self.policy(name)
        if name == PRETRAINED and game not in self._shipped:
            self._shipped.add(game)
            weights = read_source(name, game.name).weights
            content = b"".join(weights[key].tobytes() for key in sorted(weights))
            self.note(f"weights {name} {game.name}", Attachment(name, content).digest)
        return Named(name)

    def policy(self, path: str) -> SavedFile:
        if is_zip(path):
            self._require_trust(f"loads the model {quoted(path)}, and a .zip can run code")
        return SavedFile(self._file("policy", path))

    def code(self, place: str, options: dict[str, Any]) -> Code:
        path, _, factory = place.rpartition(":")
        self._require_trust(f"runs the Python file {quoted(path)}")
        return Code(self._file("code", path), factory, options)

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

    def _require_trust(self, what: str) -> None:
        if not self._allow_code:
            raise GuessGymError(
                f"this config {what}; if you trust it, pass --allow-code or allow_code=True"
            )
