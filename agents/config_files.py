"""Reads a TOML config into a pydantic model, with one clear line for any mistake in it."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from ..envs.errors import GuessGymError, quoted, unknown
from ..envs.guess_who import board_sources
from ..envs.hangman import word_sources
from ..envs.readers.text import read_text
from .paths import located, looks_like_a_path

Model = TypeVar("Model", bound=BaseModel)

_MOST_BYTES = 2**20


class Section(BaseModel):
    """A table of a config. A key that it does not know is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def beside_config(path: str, info: ValidationInfo) -> str:
    """For validators: a path in a config file is relative to that file."""
    folder = (info.context or {}).get("folder")
    return path if folder is None else str(located(path, folder))


def _agent(name: str, info: ValidationInfo) -> str:
    is_path = bool(Path(name).suffix) or len(Path(name).parts) > 1
    return beside_config(name, info) if is_path else name


def _settings(settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    def read(name: str, value: Any) -> Any:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if not isinstance(value, str):
            return value
        if value.lower() == "none":
            return None
        if name in ("words", "hard_words") and value not in word_sources.BUNDLED:
            return value if value.startswith("nltk:") else beside_config(value, info)
        if name == "board" and not board_sources.is_name(value):
            return beside_config(value, info)
        return _agent(value, info) if name == "opponent" else value

    return {name: read(name, value) for name, value in settings.items()}


AgentName = Annotated[str, AfterValidator(_agent)]
"""An agent's name, or the path of a policy."""

Settings = Annotated[dict[str, Any], AfterValidator(_settings)]
"""An environment's arguments. TOML has no null, so "none" stands for None."""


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
    try:
        content = tomllib.loads(read_text(path, _MOST_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GuessGymError(f"{source} is not valid TOML: {error}") from None
    return validated(model, content, str(source), path.absolute().parent)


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
        close = difflib.get_close_matches(str(location[-1])[:80], _keys(model, location[:-1]), n=1)
        return f"unknown key {key}" + (f" (did you mean {quoted(close[0])}?)" if close else "")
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
