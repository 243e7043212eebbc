"""What a run folder says about the run that it holds."""

import platform
import re
import warnings
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Final, Literal, Self, get_args, get_origin

from pydantic import Field, model_validator
from pydantic_core import to_jsonable_python

from ... import __version__
from ...agents.config_files import Section, validated
from ...agents.loading.reads import digest_of
from ...envs.errors import GuessGymWarning
from ..config import ExperimentConfig

FORMAT = "guessgym-run"
VERSION: Final = 4
FIRST_REVISION = "1"
_KINDS_OF_FILE = ("code", "file", "game", "policy")
_PACKAGES = ("gymnasium", "numba", "numpy", "scipy", "sb3-contrib", "stable-baselines3", "torch")


class Manifest(Section):
    format: Literal["guessgym-run"] = "guessgym-run"
    version: Literal[1, 2, 3, 4] = VERSION
    finished: bool = False
    config: dict[str, Any]
    seeds: dict[str, dict[str, list[int]]]
    policies: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The agent and the seed of each file in the folder of trained policies."""
    references: dict[str, str] = Field(default_factory=dict)
    """By point of a grid."""
    digests: dict[str, str]
    """SHA-256 of each word list, board, policy and code file; and the steps of checkpoints."""
    players: dict[str, str] = Field(default_factory=dict)
    """The revision of each built-in player. One that is left out was at its first."""
    packages: dict[str, str]

    @model_validator(mode="after")
    def _players_apart(self) -> Self:
        """Before version 4, the weights of shipped policies were among the digests."""
        for label in list(self.digests) if self.version < 4 else ():
            if shipped := re.fullmatch(r"weights (\S+) (\S+)", label):
                self.players[player_label(*shipped.groups())] = self.digests.pop(label)
        return self

    @property
    def is_from_this_release(self) -> bool:
        return (self.version, self.packages.get("guessgym")) == (VERSION, __version__)

    @property
    def records_reads(self) -> bool:
        return self.version >= 4

    @property
    def has_curves(self) -> bool:
        return self.version >= 4

    @property
    def lacks_references(self) -> bool:
        return self.version == 1 and not self.references

    def going_on_as(self, now: "Manifest") -> "Manifest":
        """Once the cells of changed players are discarded."""
        if self.version == 1:  # All its cells are played again, but an earlier release began it.
            return now.model_copy(update={"version": 2, "packages": self.packages})
        return self.model_copy(update={"players": self.players | now.players})

    def as_begun(self, bundled: ExperimentConfig) -> ExperimentConfig:
        """A bundled config as it was in the release that began this run."""
        if self.is_from_this_release or self.config["title"] != bundled.title:
            return bundled
        notice = "an earlier guessgym began this run, so it keeps its config"
        warnings.warn(f"{notice}; choose another folder for today's", GuessGymWarning, 3)
        agents = {name: dict(agent) for name, agent in self.config["agents"].items()}
        for agent in agents.values():  # Take out what resolving the config put in.
            if agent["train_config"]:
                agent["train"] = None
            elif not agent["train"]:
                del agent["seeds"]
        return validated(ExperimentConfig, self.config | {"agents": agents}, "run", bundled.folder)

    def first_change(self, other: "Manifest", folder: Path) -> str | None:
        """What makes `other`, whose config lies in `folder`, another experiment, if anything."""
        configs = (_with_defaults(ExperimentConfig, run.config) for run in (self, other))
        if place := _first_difference(*map(_without_encodings, configs)):
            return f"its config differs at {place.removeprefix('.')}"
        for label, digest in self.digests.items():
            kind, _, path = label.partition(" ")
            now = other.digests.get(label)
            if now is None and kind in _KINDS_OF_FILE:  # Code may skip a file that it has cached.
                now = digest_of(folder / path)
            if now != digest:
                return f"its data differs: {label}"
        return None


def player_label(name: object, game: str) -> str:
    return f"{name} in {game}"


def _without_encodings(table: Any, name: str = "") -> Any:
    """How a file is decoded makes no other experiment, as long as the same data comes of it."""
    if isinstance(table, list):
        return list(map(_without_encodings, table))
    if not isinstance(table, dict):
        return table
    keys = [key for key in table if (name, key) != ("env", "encoding")]
    return {key: _without_encodings(table[key], key) for key in keys}


def _with_defaults(model: Any, given: Any) -> Any:
    """A later release knows more keys, which an earlier one's run left at their defaults."""
    if isinstance(model, type) and issubclass(model, Section):
        if not isinstance(given, dict):
            return given
        return {
            name: _with_defaults(field.annotation, given[name])
            if name in given
            else to_jsonable_python(field.get_default(call_default_factory=True), fallback=repr)
            for name, field in model.model_fields.items()
        }
    inner = get_args(model)
    if get_origin(model) is list and isinstance(given, list):
        return [_with_defaults(inner[0], item) for item in given]
    if get_origin(model) is dict and isinstance(given, dict):
        return {key: _with_defaults(inner[1], item) for key, item in given.items()}
    return _with_defaults(inner[0], given) if inner else given


@cache
def package_versions() -> dict[str, str]:
    versions = {"guessgym": __version__, "python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _first_difference(old: Any, new: Any) -> str | None:
    """Order counts, since cells are numbered in the order of the grid."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, twin in zip([*old, None], [*new, None], strict=False):
            if key != twin:
                return f".{twin if twin is not None and twin not in old else key}"
        parts = [(f".{key}", old[key], new[key]) for key in old]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = [(f"[{n + 1}]", old[n], new[n]) for n in range(len(old))]
    else:
        return None if old == new else ""
    for step, one, two in parts:
        if (rest := _first_difference(one, two)) is not None:
            return step + rest
    return None
