"""Observations in the forms that other libraries want: with the mask inside, or one-hot."""

from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from ..arrays import Array
from ..errors import GuessGymError, one_of

Info = dict[str, Any]
# From an observation and its mask, or a batch of each.
Transform = Callable[[Array, Array], Any]

_FORMS: dict[str, tuple[str, Any]] = {
    "pettingzoo": ("observation", np.int8),
    "rllib": ("observations", np.float32),
}


class MaskForm:
    """One library's way of putting the mask beside the observation."""

    def __init__(self, form: str) -> None:
        self._key, self._dtype = _FORMS[one_of("form", form, _FORMS)]

    def space(self, observations: gym.Space[Any], actions: int) -> Dict:
        return Dict({self._key: observations, "action_mask": Box(0, 1, (actions,), self._dtype)})

    def join(self, observation: Array, mask: Array) -> dict[str, Array]:
        return {self._key: observation, "action_mask": mask.astype(self._dtype)}


class _OneHot:
    def __init__(self, space: gym.Space[Any]) -> None:
        if not isinstance(space, MultiDiscrete | MultiBinary):
            raise GuessGymError(
                "one-hot observations are made from the game's own; put that wrapper innermost"
            )
        sizes = space.nvec.astype(np.int64) if isinstance(space, MultiDiscrete) else None
        self._starts = None if sizes is None else sizes.cumsum() - sizes
        self._width = space.shape[0] if sizes is None else int(sizes.sum())
        self.space = Box(0, 1, (self._width,), np.float32)

    def __call__(self, observations: Array, masks: Array) -> Array:
        if self._starts is None:
            return observations.astype(np.float32)
        encoded = np.zeros((*observations.shape[:-1], self._width), np.float32)
        np.put_along_axis(encoded, observations + self._starts, 1, axis=-1)
        return encoded


def _action_count(space: gym.Space[Any]) -> int:
    if not isinstance(space, Discrete):
        raise GuessGymError("a mask needs the game's own actions, which are Discrete")
    return int(space.n)


class _Single(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gym.Env[Any, Any], space: gym.Space[Any], transform: Transform) -> None:
        super().__init__(env)
        self.observation_space = space
        self._transform = transform

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._transform(observation, info["action_mask"]), info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        observation = self._transform(observation, info["action_mask"])
        return observation, reward, terminated, truncated, info


class _Vector(VectorWrapper):
    def __init__(self, env: VectorEnv, space: gym.Space[Any], transform: Transform) -> None:
        super().__init__(env)
        self.autoreset_mode = env.metadata.get("autoreset_mode")  # TorchRL asks the outermost.
        self.single_observation_space = space
        self.observation_space = batch_space(space, env.num_envs)
        self._transform = transform

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._transform(observations, info["action_mask"]), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            finals, masks = info["final_obs"], info["final_info"]["action_mask"]
            for game in np.flatnonzero(info["_final_obs"]):
                finals[game] = self._transform(finals[game], masks[game])
        observations = self._transform(observations, info["action_mask"])
        return observations, rewards, terminated, truncated, info


class DictObservation(_Single, RecordConstructorArgs):
    """`observation` and an int8 `action_mask`; for "rllib", `observations` and a float mask."""

    def __init__(self, env: gym.Env[Any, Any], form: str = "pettingzoo") -> None:
        RecordConstructorArgs.__init__(self, form=form)
        _refuse_vector(env, self)
        masked = MaskForm(form)
        space = masked.space(env.observation_space, _action_count(env.action_space))
        super().__init__(env, space, masked.join)


class OneHotObservation(_Single, RecordConstructorArgs):
    """A flat float32 vector: each Hangman value one-hot, and Guess Who's flags as they are."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        _refuse_vector(env, self)
        one_hot = _OneHot(env.observation_space)
        super().__init__(env, one_hot.space, one_hot)


class VectorDictObservation(_Vector):
    """`DictObservation` for a vector environment, in any autoreset mode."""

    def __init__(self, env: VectorEnv, form: str = "pettingzoo") -> None:
        masked = MaskForm(form)
        space = masked.space(env.single_observation_space, _action_count(env.single_action_space))
        super().__init__(env, space, masked.join)


class VectorOneHotObservation(_Vector):
    """`OneHotObservation` for a vector environment, in any autoreset mode."""

    def __init__(self, env: VectorEnv) -> None:
        one_hot = _OneHot(env.single_observation_space)
        super().__init__(env, one_hot.space, one_hot)


def _refuse_vector(env: object, wrapper: object) -> None:
    if isinstance(env, VectorEnv):
        raise GuessGymError(f"a vector environment takes Vector{type(wrapper).__name__}")
