"""What a training does, as a config file states it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ...envs.core.spec import find_game
from ...envs.errors import one_of
from ..config_files import (
    AgentName,
    GameName,
    Section,
    Settings,
    load_config,
    overridden,
    validated,
)
from ..loading.source import kind_of
from ..policies.metadata import Architecture, omitted_if_default

BUNDLED = Path(__file__).parents[1] / "configs"

SELF = "self"
"""The opponent that is the policy's own earlier copies."""

CRITIC_WIDTH = 128
LEAST_CRITIC_RATE = 1e-3
"""A rate low enough to refine a trained policy would leave a new critic far behind."""

_LARGEST_ROLLOUT = 2**20

_Count = Annotated[int, Field(ge=1, le=10**12)]
_Batch = Annotated[int, Field(ge=2, le=2**16)]
_Rate = Annotated[float, Field(gt=0, le=1)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Rounds = Annotated[int, Field(ge=1, le=10_000)]


class WarmStart(Section):
    teacher: AgentName | None = None
    """None is the game's default."""
    steps: _Count = 500_000
    rounds: _Rounds = 10
    """Each round ends with a validation and a checkpoint."""
    batch_size: _Batch = 256
    learning_rate: _Rate = 3e-3
    spliced: _Share = 0.0
    """The share of the "words" teacher's words that are made up from two real ones."""
    fresh_splices: bool = omitted_if_default(False)
    """Splice again where the result is a real word."""
    analogies: _Share = omitted_if_default(0.0)
    """The share that are real words with another ending."""
    weight_decay: _Share = omitted_if_default(0.1)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.spliced + self.analogies > 1:
            raise ValueError("spliced and analogies must add up to at most 1")
        return self


class Reinforcement(Section):
    algorithm: Literal["native-ppo", "maskable-ppo", "ppo", "dqn"] = "maskable-ppo"
    steps: _Count = 500_000
    rounds: _Rounds = 10
    envs: Annotated[int, Field(ge=1, le=2**14)] = 256
    rollout: Annotated[int, Field(ge=2, le=2**12)] = 16
    """Steps of each game between updates."""
    epochs: Annotated[int, Field(ge=1, le=100)] = 2
    batch_size: _Batch = 512
    learning_rate: _Rate = 1e-3
    gamma: _Share = 1.0
    gae_lambda: _Share = 0.8
    entropy: _Share = 0.01
    clip_range: _Rate = omitted_if_default(0.2)
    value_weight: float = omitted_if_default(0.5, ge=0)
    critic_width: int = omitted_if_default(CRITIC_WIDTH, ge=1, le=4096)
    temperature: float | None = omitted_if_default(None, gt=0)
    """Scores are divided by it. None is 1, or less after a warm start that asks for less."""
    max_grad_norm: float | None = omitted_if_default(None, gt=0)
    """None is 0.5 in PPO and 10 in DQN."""
    buffer_size: int = omitted_if_default(100_000, ge=1, le=10**7)
    target_update: _Count | None = omitted_if_default(None)
    """Steps between copies to DQN's target network. None is once a rollout."""
    exploration_share: _Rate = omitted_if_default(0.3)
    final_exploration: _Share = omitted_if_default(0.02)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.envs * self.rollout > _LARGEST_ROLLOUT:
            raise ValueError(f"envs times rollout must be at most {_LARGEST_ROLLOUT:,}")
        return self


class Validation(Section):
    words: Annotated[int, Field(ge=0)] | None = None
    """How many training words to hold out; with 0 the policy is judged on those it learns from."""
    games: Annotated[int, Field(ge=1, le=10**6)] = 2000
    """Games to play where no words are held out."""


class TrainConfig(Section):
    version: Literal[1] = 1
    game: GameName
    seed: Annotated[int, Field(ge=0)] = 0
    env: Settings = Field(default_factory=dict)
    opponents: dict[AgentName, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """Each opponent's or host's share of the games, in place of the one in `env`."""
    start_from: AgentName | None = None
    network: Architecture | None = None
    warm_start: WarmStart | None = None
    rl: Reinforcement | None = None
    """With neither this nor a warm start, it runs with its defaults."""
    validation: Validation = Validation()
    threads: Annotated[int, Field(ge=1, le=256)] = 1
    device: str = omitted_if_default("cpu")
    bfloat16: bool = False
    """Train in half precision where the processor has instructions for it."""

    @field_validator("device")
    @classmethod
    def _known_device(cls, device: str) -> str:
        numbered = re.fullmatch(r"cuda:(0|[1-9]\d?)", device)
        return device if numbered else one_of("device", device, ("cpu", "cuda", "mps", "auto"))

    @field_validator("opponents", mode="before")
    @classmethod
    def _equal_shares(cls, opponents: Any) -> Any:
        opponents = opponents.split(",") if isinstance(opponents, str) else opponents
        is_list = isinstance(opponents, list) and all(isinstance(name, str) for name in opponents)
        return dict.fromkeys(opponents, 1.0) if is_list else opponents

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (split := self.env.get("split")) in ("test", "validation"):
            raise ValueError(f"a policy must not train on the {split} split; use 'train'")
        if self.start_from and self.network:
            raise ValueError("start_from brings its own network, so leave out the network table")
        other_side = find_game(self.game).part("engine").player_argument
        if self.opponents and other_side is None:
            raise ValueError(f"{self.game} has no opponents")
        if self.opponents and other_side in self.env:
            raise ValueError(f"give either opponents or env.{other_side}, not both")
        return self

    @property
    def revision(self) -> int:
        """2 where release 0.3 dealt other games for it, so that a stored run trains it again."""
        knows_all = self.env.get("split") == "all" and self.validation.words is None
        return 2 if knows_all or SELF in self.opponents or len(self.opponents) > 1 else 1

    def players(self) -> list[str]:
        """Every name, path or code that it gives for a start, a teacher, an opponent or a host."""
        teacher = self.warm_start.teacher if self.warm_start else None
        other_side = find_game(self.game).part("engine").player_argument
        given = [self.start_from, teacher, self.env.get(other_side), *self.opponents]
        if self.network and kind_of(self.network.kind) == "code":
            given.append(self.network.kind)
        return [name for name in given if isinstance(name, str)]

    def portable(self) -> Any:
        """What it sets, for a file that is shared: without folders, and without lists of words."""
        settings = self.model_dump(exclude_defaults=True, exclude={"threads", "device"})
        for name in find_game(self.game).part("engine").files:
            if isinstance(self.env.get(name), Mapping):
                settings["env"][name] = "(dict)"
        return _cut_down(settings)


def _cut_down(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        cut: dict[str, Any] = {}
        for name, inner in value.items():
            # Every training calls its result policy.npz.
            short = _cut_down(name)
            cut[f"{short} ({len(cut) + 1})" if short in cut else short] = _cut_down(inner, name)
        return cut
    if isinstance(value, str):
        return Path(value).name
    if value is None or isinstance(value, int | float) or key == "length":
        return value
    return f"({type(value).__name__})"


ConfigSource = TrainConfig | Mapping[str, Any] | str | os.PathLike[str]


def load_train_config(
    source: ConfigSource, changes: Mapping[str, Any] | None = None
) -> TrainConfig:
    """`changes` gives new values for keys such as "rl.steps"; its paths are not the config's."""
    if isinstance(source, Mapping):
        source = validated(TrainConfig, source, "config")
    elif not isinstance(source, TrainConfig):
        source = load_config(TrainConfig, source, BUNDLED)
    if not changes:
        return source
    changed = overridden(source.model_dump(exclude_unset=True), changes)
    return validated(TrainConfig, changed, "the changed config")
