"""Reads a TOML config into a pydantic model, with one clear line for any mistake in it."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from ..envs.core.spec import find_game
from ..envs.errors import GuessGymError, did_you_mean, quoted, unknown
from ..envs.readers.text import read_text
from ..envs.storage import located, looks_like_a_path
from .loading.game_files import load_game
from .loading.source import kind_of

Model = TypeVar("Model", bound=BaseModel)

_MOST_BYTES = 2**20


class Section(BaseModel):
    """A table of a config. A key that it does not know is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _agent(name: str, info: ValidationInfo) -> str:
    """A path in a config file is relative to that file."""
    folder = (info.context or {}).get("folder")
    return str(located(name, folder)) if folder and kind_of(name) != "name" else name


def _game(name: str, info: ValidationInfo) -> str:
    return load_game(_agent(name, info) if kind_of(name) == "code" else name).name


def read_settings(settings: Mapping[str, Any], game: str, folder: Path | None) -> dict[str, Any]:
    """An environment's arguments as a config writes them. TOML has no null, so it has "none"."""
    engine = find_game(game).part("engine")

    def read(name: str, value: Any) -> Any:
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, list) and name in engine.files and engine.files[name].lists_files:
            return [read(name, each) for each in value]
        if not isinstance(value, str):
            return value
        if value.lower() == "none":
            return None
        is_file = name in engine.files and not engine.files[name].is_name(value)
        is_file |= name == engine.player_argument and kind_of(value) != "name"
        return str(located(value, folder)) if is_file and folder else value

    return {name: read(name, value) for name, value in settings.items()}


def _settings(settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    game = info.data.get("game")
    return read_settings(settings, game, (info.context or {}).get("folder")) if game else settings


AgentName = Annotated[str, AfterValidator(_agent)]
"""An agent's name, or the path of a policy."""

GameName = Annotated[str, AfterValidator(_game)]
"""Written as a name, a Gymnasium id or "FILE.py:NAME"."""

Settings = Annotated[dict[str, Any], AfterValidator(_settings)]
"""An environment's arguments, in a table whose `game` comes before them."""


def bundled_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.toml"))


def find_config(source: str | os.PathLike[str], bundled: Path, folder: Path = Path()) -> Path:
    """`source` is a path from `folder`, or the name of a config in the folder `bundled`."""
    names = bundled_names(bundled)
    if isinstance(source, str) and source in names:
        return bundled / f"{source}.toml"
    if not looks_like_a_path(source, folder):
        raise unknown("config", str(source), names)
    return located(source, folder)


def load_config(model: type[Model], source: str | os.PathLike[str], bundled: Path) -> Model:
    """The default of the model's `version` field is the newest version that can be read."""
    path = find_config(source, bundled)
    text = read_text(path, _MOST_BYTES)
    try:
        content = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GuessGymError(
            f"{source} is not valid TOML: {error}{_lookalike(text, error)}"
        ) from None
    return validated(model, content, str(source), path.absolute().parent)


def _lookalike(text: str, error: Exception) -> str:
    """Pasted text brings characters that look like a space or a quotation mark."""
    at = re.search(r"line (\d+), column (\d+)", str(error))
    found = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1] if at else ""
    return (
        "" if found.isascii() else f"; retype the {unicodedata.name(found, 'sign').lower()} there"
    )


def overridden(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with new values for keys such as "rl.steps"."""
    copy = dict(table)
    for key, value in changes.items():
        name, dot, rest = key.partition(".")
        inner = copy.get(name) or {}
        if dot and not isinstance(inner, Mapping):
            raise GuessGymError(f"{quoted(name)} is no table, so it has no {quoted(rest)}")
        copy[name] = overridden(inner, {rest: value}) if dot else value
    return copy


def validated(
    model: type[Model], content: Mapping[str, Any], origin: str, folder: Path | None = None
) -> Model:
    """Check `content` against a model. Messages start with `origin`."""
    version, newest = content.get("version"), model.model_fields.get("version")
    if newest and isinstance(version, int) and version > newest.default:
        raise GuessGymError(
            f"{origin} has version {version}, but this guessgym reads up to version "
            f"{newest.default}; upgrade guessgym"
        )
    try:
        return model.model_validate(content, context={"folder": folder})
    except ValidationError as error:
        raise GuessGymError(f"{origin}: {_first_problem(model, error)}") from None


def _first_problem(model: type[BaseModel], error: ValidationError) -> str:
    # A misspelt key also leaves the right one missing, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    location = problem["loc"]
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in location)
    key = quoted("".join(steps).removeprefix("."))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key}{did_you_mean(location[-1], _keys(model, location[:-1]))}"
    if problem["type"] == "missing":
        return f"the key {key} is missing"
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
        return f"{key}: {reason}" if location else reason
    reason = problem["msg"].removeprefix("Input ")
    return f"{key} is {quoted(problem['input'])}: {reason[:1].lower()}{reason[1:]}"


def _keys(annotation: Any, location: tuple[int | str, ...]) -> list[str]:
    """The keys of the table at `location`, looking through lists, unions and dictionaries."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys(inner, location)]
    fields = annotation.model_fields
    for index, step in enumerate(location):
        if isinstance(step, str) and step in fields:
            return _keys(fields[step].annotation, location[index + 1 :])
    return list(fields)
