"""Showing a player what the Gymnasium wrappers that it was trained under would show it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array

from ..arrays import Array, Ints
from ..errors import GuessGymError, quoted
from .engine import Setup

Wrapper = Callable[[Any], Any]
"""From one environment to a wrapped one. A stable-baselines3 VecNormalize stands for one too."""


class Wrapped(NamedTuple):
    """A player with its wrappers, innermost first."""

    player: Any
    wrappers: list[Wrapper]


class _Echo(gym.Env[Array, Any]):
    """Stands under the wrappers, and hands them what the real game showed."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.observation_space = setup.observation_space
        self.action_space = gym.spaces.Discrete(setup.action_count)
        self.seen: Array = np.zeros(0)
        self.played = 0

    def reset(self, **unused: Any) -> tuple[Array, dict[str, Any]]:
        return self.seen, {"action_mask": self.action_masks().astype(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if action != self.played:
            raise GuessGymError("a wrapper changes the actions; do that in the player's predict")
        return self.seen, 0.0, False, False, self.reset()[1]

    def action_masks(self) -> Array:
        return self.setup.allowed(self.seen)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("setup"), name)


class _Normalized(gym.ObservationWrapper[Any, Any, Any]):
    def __init__(self, env: gym.Env[Any, Any], statistics: Any) -> None:
        super().__init__(env)
        if statistics.observation_space.shape != env.observation_space.shape:
            raise GuessGymError("VecNormalize needs the wrappers that were inside it in training")
        self._statistics = statistics

    def observation(self, observation: Any) -> Any:
        return self._statistics.normalize_obs(observation)


class WrapperStacks:
    """A stack of wrappers for each game, since some of them remember earlier steps."""

    def __init__(self, wrappers: list[Wrapper], setup: Setup) -> None:
        self._wrappers, self._setup = wrappers, setup
        self._stacks: dict[int, Any] = {0: self._new()}
        self.observation_space = self._stacks[0].observation_space

    @cached_property
    def remembers(self) -> bool:
        """Whether one position looks otherwise after another, as with stacked frames."""
        space, game = self._setup.observation_space, np.full(1, -1)
        seen = np.eye(2, space.shape[0], dtype=space.dtype)  # type: ignore[index]
        alone = self.show(seen[1:], game, np.ones(1))
        self.show(seen[:1], game, np.ones(1))
        return not data_equivalence(alone, self.show(seen[1:], game, np.zeros(1)), exact=True)

    def show(self, observations: Array, games: Ints, starts: Array) -> Any:
        shown = []
        for seen, game, start in zip(observations, games.tolist(), starts, strict=True):
            stack = self._stacks.get(game) or self._stacks.setdefault(game, self._new())
            stack.unwrapped.seen = seen
            shown.append((stack.reset() if start else stack.step(stack.unwrapped.played))[0])
        batch: Any = create_empty_array(self.observation_space, len(shown))
        return concatenate(self.observation_space, shown, batch)

    def note(self, games: Ints, actions: Ints) -> None:
        for game, action in zip(games.tolist(), actions.tolist(), strict=True):
            self._stacks[game].unwrapped.played = action

    def _new(self) -> Any:
        env: Any = _Echo(self._setup)
        for wrapper in self._wrappers:
            if hasattr(wrapper, "normalize_obs"):
                env = _Normalized(env, wrapper)
                continue
            for_vectors = isinstance(wrapper, type) and issubclass(wrapper, VectorEnv)
            env = wrapper(env) if callable(wrapper) and not for_vectors else None
            if not isinstance(env, gym.Env):
                raise GuessGymError(
                    f"a wrapper is a class or function that wraps one game, not {quoted(wrapper)}"
                )
            if hasattr(env, "obs_rms") and getattr(env, "update_running_mean", False):
                raise GuessGymError(
                    f"{type(env).__name__} would learn new statistics from these games; give it "
                    "the obs_rms from training, and set update_running_mean = False"
                )
        return env
