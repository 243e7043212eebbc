"""What an experiment compares, as a config file states it."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    StrictBool,
    ValidationInfo,
    model_validator,
)

from ..agents.config_files import GameName, Section, load_config, validated
from ..agents.language.server import checked_address, checked_request
from ..agents.loading.source import kind_of
from ..agents.players import can_oppose
from ..agents.training.config import TrainConfig
from ..envs.core.spec import find_game
from ..envs.errors import GuessGymError, quoted

BUNDLED = Path(__file__).with_name("configs")
VARIANT = "variant"
# The argument that each of these keys of a study sets, in any game that has it.
_SETS = {"round_robin": "opponent", "split_seeds": "split_seed", "hardest": "hard_words"}

Item = TypeVar("Item")


def _distinct(values: list[Item]) -> list[Item]:
    for text, count in Counter(map(str, values)).items():
        if count > 1:
            raise ValueError(f"{quoted(text)} is listed twice")
    return values


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Several = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]
_Name = Annotated[str, Field(min_length=1, max_length=300)]
_Files = Annotated[Several[_Name], BeforeValidator(_listed)]
_Request = Annotated[dict[str, Any], AfterValidator(checked_request)]
_Seeds = Several[Annotated[int, Field(ge=0, strict=True)]]


class OwnAgent(Section):
    """An agent that the config names itself: policies, a training, code or a language model."""

    policy: _Files | None = None
    train_config: _Name | None = None
    train: TrainConfig | None = None
    seeds: _Seeds = Field(default_factory=lambda: [0, 1, 2])
    """A training runs with each. Code is called with each, where they are given."""
    code: _Name | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    description: str = ""
    weights: _Files | None = None
    """The code is called with each of these files."""
    checkpoints: _Name | None = None
    """The policies or weights that a training saved: a path with {steps}, and perhaps {seed}."""
    files: list[_Name] = Field(default_factory=list)
    """Any more that the code reads."""
    wrappers: list[_Name] = Field(default_factory=list)
    deterministic: StrictBool | None = None
    """False plays by its chances, and true its likeliest move. By default it plays as it says."""
    grid: dict[str, Several[Any]] = Field(default_factory=dict)
    """Training settings to choose among, by validation."""
    per_point: list[str] = Field(default_factory=list)
    """It is trained again for each value that a study gives these arguments."""
    model: str | None = None
    """A language model's name at `base_url`; empty where the command line is to give it."""
    base_url: Annotated[str, AfterValidator(checked_address)] | None = None
    request: _Request = Field(default_factory=dict)
    text: dict[str, Any] = Field(default_factory=dict)
    # These change no game, so a run may go on with other values.
    api_key_env: str | None = Field(default=None, exclude=True)
    concurrency: int = Field(default=8, exclude=True)
    timeout: float = Field(default=300, gt=0, exclude=True)
    max_retries: int = Field(default=5, exclude=True)

    @property
    def given_seeds(self) -> list[int] | None:
        """None where `seeds` is left at its default."""
        return self.seeds if "seeds" in self.model_fields_set else None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        saved = None if self.code else self.checkpoints  # Beside code, they are its weights.
        kinds = self.policy, saved, self.train, self.train_config, self.code, self.model
        if sum(kind is not None for kind in kinds) != 1:
            raise ValueError(
                "give exactly one of policy, checkpoints, train, train_config, code and model"
            )
        return self

    @model_validator(mode="after")
    def _keys_of_a_model(self) -> Self:
        served = {"api_key_env", "concurrency", "timeout", "max_retries"} & self.model_fields_set
        if self.model is None and (served or self.base_url or self.request or self.text):
            raise ValueError("this agent has a language model's keys, but no model")
        if self.model is not None and self.deterministic is not None:
            raise ValueError("a model takes no deterministic; set the temperature in its request")
        if self.model is not None and (self.wrappers or self.given_seeds):
            raise ValueError("a model takes no wrappers, and its seeds are the study's")
        return self

    @model_validator(mode="after")
    def _keys_of_code(self) -> Self:
        for key in ("options", "weights", "files"):
            if getattr(self, key) and not self.code:
                raise ValueError(f"{key} are passed to code, and this agent has none")
        if self.code and kind_of(self.code) != "code":
            raise ValueError(f"code is 'FILE.py:NAME', not {quoted(self.code)}")
        return self

    @model_validator(mode="after")
    def _keys_of_checkpoints(self) -> Self:
        if self.checkpoints is None:
            return self
        if "{steps}" not in self.checkpoints:
            raise ValueError("checkpoints needs {steps} in its path, as in 'runs/{steps}.zip'")
        if self.weights:
            raise ValueError("give either weights or checkpoints, not both")
        if self.given_seeds and "{seed}" not in self.checkpoints:
            raise ValueError("seeds choose among checkpoints, so their path needs {seed}")
        return self

    @model_validator(mode="after")
    def _keys_of_a_training(self) -> Self:
        training = self.train or self.train_config
        if self.given_seeds and (self.policy or self.weights):
            raise ValueError("seeds are training seeds, and this agent is not trained here")
        if self.train and "seed" in self.train.model_fields_set:
            raise ValueError("list the training seeds in seeds, and leave out train.seed")
        if (self.grid or self.per_point) and not training:
            raise ValueError("grid and per_point are for trainings, and this agent has none")
        if self.wrappers and training:
            raise ValueError("wrappers are for policies and code, and this agent is trained here")
        for key in self.grid.keys() - {"env.hard_rate"}:
            if key.partition(".")[0] not in ("rl", "warm_start", "network", "start_from"):
                raise ValueError(f"{quoted(key)} cannot be swept, as it may change validation")
        return self


class Hardest(Section):
    """The host's hard words: those on which a baseline makes the most mistakes."""

    agent: _Name = "candidates"
    top: Annotated[int, Field(ge=1, strict=True)] = 100


class Published(Section):
    source: str
    figures: dict[str, float]
    """By "AGENT" or "AGENT vs OPPONENT"."""


class Study(Section):
    name: _Name
    description: str = ""
    game: GameName
    agents: Several[_Name]
    env: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, Several[Any]] = Field(default_factory=dict)
    round_robin: bool = False
    episodes: Annotated[int, Field(ge=2, le=10**7, strict=True)] | None = None
    seeds: _Seeds = Field(default_factory=lambda: [0])
    split_seeds: _Seeds | None = None
    hardest: Hardest | None = None
    measure: str | None = None
    reference: _Name | None = None
    published: Published | None = None
    regret: bool = False
    variants: dict[_Name, dict[str, Any]] = Field(default_factory=dict)
    """Each point is played with each of these sets of arguments, which no training sees."""

    def axes(self) -> dict[str, list[Any]]:
        """The whole grid."""
        rivals = [name for name in self.agents if can_oppose(find_game(self.game), name)]
        first = {_SETS["round_robin"]: rivals or self.agents} if self.round_robin else {}
        return first | self.grid | ({VARIANT: list(self.variants)} if self.variants else {})

    def places(self) -> list[dict[str, Any]]:
        """Every point of the grid."""
        axes = self.axes()
        return [dict(zip(axes, at, strict=True)) for at in itertools.product(*axes.values())]

    def settings_at(self, place: Mapping[str, Any]) -> dict[str, Any]:
        """The environment's arguments at a point of the grid, as the config writes them."""
        settings = {**self.env, **place}
        variant = self.variants[settings.pop(VARIANT)] if self.variants else {}
        return settings | variant

    def splits(self) -> list[dict[str, int]]:
        """The arguments that choose each."""
        return [{_SETS["split_seeds"]: seed} for seed in self.split_seeds or ()] or [{}]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in sorted(self.env.keys() & self.grid.keys()):
            raise ValueError(f"{quoted(name)} is in both env and grid")
        game = find_game(self.game)
        if self.measure not in (None, "win_rate", f"mean_{game.score}"):
            raise ValueError(
                f"{self.game} has no {self.measure}; the measure is win_rate or mean_{game.score}"
            )
        given = {*self.env, *self.grid}.union(*self.variants.values())
        for key, argument in _SETS.items():
            if getattr(self, key) and argument not in game.part("engine").argument_names():
                raise ValueError(f"{key} is not for {self.game}")
            if getattr(self, key) and argument in given:
                raise ValueError(f"give either {key} or {argument}, not both")
        return self


class ExperimentConfig(Section):
    version: Literal[1] = 1
    title: _Name = "Experiment"
    description: str = ""
    agents: dict[_Name, OwnAgent] = Field(default_factory=dict)
    study: Annotated[list[Study], Field(min_length=1)]
    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def folder(self) -> Path:
        """What the paths in the config are relative to."""
        return self._folder

    def with_model(self, settings: Mapping[str, Any]) -> Self:
        """With these keys changed in its language model. Several as `model` all take its place."""
        names = [name for name, agent in self.agents.items() if agent.model is not None]
        if len(names) != 1:
            raise GuessGymError(
                f"a model was given, but the config has {len(names)} of them, not 1"
            )
        old, agents = self.agents[names[0]], dict(self.agents)
        keys = {key: getattr(old, key) for key in old.model_fields_set} | dict(settings)
        keys["request"] = old.request | keys.get("request", {})
        del agents[names[0]]
        models = _listed(keys["model"])
        entered = models if len(models) > 1 else names
        for name, model in zip(entered, models, strict=True):
            if name in agents:
                raise GuessGymError(f"two agents are called {quoted(name)}")
            agents[name] = validated(OwnAgent, keys | {"model": model}, "model")

        def entering(study: Study) -> Study:
            players = [new for one in study.agents for new in (entered if one in names else [one])]
            reference = entered[0] if study.reference in names else study.reference
            return study.model_copy(update={"agents": players, "reference": reference})

        agents = agents if len(models) > 1 else self.agents | agents  # Their order is saved.
        return self.model_copy(update={"agents": agents, "study": [*map(entering, self.study)]})

    @model_validator(mode="after")
    def _placed(self, info: ValidationInfo) -> Self:
        self._folder = (info.context or {}).get("folder") or self._folder
        _distinct([study.name for study in self.study])
        served = {name: agent for name, agent in self.agents.items() if agent.base_url}
        hosts = {urlsplit(str(agent.base_url)).netloc.lower() for agent in served.values()}
        for name, agent in served.items():
            if len(hosts) > 1 and agent.api_key_env is None:
                raise ValueError(
                    f"this config names two hosts, so give {quoted(name)} an api_key_env: "
                    'the variable that holds its key, or "" for none'
                )
        return self


def labelled(name: str, values: Mapping[str, Any]) -> str:
    return name + "".join(f", {key} {value}" for key, value in values.items())


def split_of(arguments: Mapping[str, Any]) -> Any:
    """The seed of the split that these arguments choose, if they do."""
    return arguments.get(_SETS["split_seeds"])


def load_experiment(source: str | os.PathLike[str] | Mapping[str, Any]) -> ExperimentConfig:
    if isinstance(source, Mapping):
        return validated(ExperimentConfig, source, "config", Path.cwd())
    return load_config(ExperimentConfig, source, BUNDLED)
