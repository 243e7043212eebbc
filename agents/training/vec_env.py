"""The native batches as a stable-baselines3 VecEnv."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from ...envs.arrays import Array, Bools
from ...envs.core.vector import GameVectorEnv
from ...envs.errors import GuessGymError, quoted, require_extra
from ..policies.learning import require_one_rulebook

require_extra("train", "stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

Info = dict[str, Any]


class BatchVecEnv(VecEnv):
    """Plays as a DummyVecEnv of Monitors would, from environments made by `gym.make_vec`.

    Several batches are joined end to end, which is how a policy meets a mix of opponents.
    """

    def __init__(self, *batches: Any) -> None:
        _check(batches)
        self._batches = batches
        self._owners = np.repeat(np.arange(len(batches)), [batch.num_envs for batch in batches])
        first = batches[0]
        super().__init__(
            len(self._owners), first.single_observation_space, first.single_action_space
        )
        self._actions: Array = np.zeros(self.num_envs, np.int64)
        self.metadata = dict(first.metadata)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._started = time.time()

    def reset(self) -> Any:
        parts = []
        for batch, start in self._spans():
            games = slice(start, start + batch.num_envs)
            parts.append(self._deal(batch, start, self._seeds[games], self._options[games]))
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return _joined(parts)

    def step_async(self, actions: Array) -> None:
        if np.size(actions) != self.num_envs:
            raise GuessGymError(f"expected {self.num_envs:,} actions, not {np.size(actions):,}")
        self._actions = np.ravel(actions)

    def step_wait(self) -> tuple[Any, Array, Array, list[Info]]:
        steps = [self._step(batch, start) for batch, start in self._spans()]
        observations, rewards, dones, infos = zip(*steps, strict=True)
        return (
            _joined(observations),
            np.concatenate(rewards, dtype=np.float32),
            np.concatenate(dones),
            [info for part in infos for info in part],
        )

    def action_masks(self) -> Bools:
        """The allowed actions, a row a game."""
        return np.concatenate([batch.unwrapped.action_masks() for batch in self._batches])

    def close(self) -> None:
        for batch in self._batches:
            batch.close()

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            return [None] * self.num_envs
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in ("action_masks", "render", "reset"):
            games = self._get_indices(indices)
            return [partial(self._call_one, game, attr_name) for game in games]
        if attr_name in ("action_space", "observation_space"):
            attr_name = f"single_{attr_name}"
        values = [getattr(_holder(batch, attr_name), attr_name) for batch in self._batches]
        return [values[self._owners[game]] for game in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for batch in self._whole_batches(indices, attr_name):
            setattr(_holder(batch, attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        games = self._get_indices(indices)
        results: Any
        match method_name:
            case "get_wrapper_attr":
                return self.get_attr(arguments[0], indices)
            case "has_wrapper_attr":
                results = [self.has_attr(*arguments)] * self.num_envs
            case "set_wrapper_attr":
                self.set_attr(arguments[0], arguments[1], indices)
                results = [True] * self.num_envs
            case "reset":
                return [self._reset_one(game, **keywords) for game in games]
            case "action_masks":
                results = self.action_masks()
            case "render":
                frames = (batch.render() or [None] * batch.num_envs for batch in self._batches)
                results = [frame for part in frames for frame in part]
            case _:
                answers = {
                    batch: getattr(_holder(batch, method_name), method_name)(*arguments, **keywords)
                    for batch in self._whole_batches(indices, method_name)
                }
                results = [answers.get(self._batches[owner]) for owner in self._owners]
        return [results[game] for game in games]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _spans(self) -> Iterator[tuple[Any, int]]:
        start = 0
        for batch in self._batches:
            yield batch, start
            start += batch.num_envs

    def _whole_batches(self, indices: VecEnvIndices, name: str) -> list[Any]:
        chosen = np.zeros(self.num_envs, np.bool_)
        chosen[list(self._get_indices(indices))] = True
        owners = np.unique(self._owners[chosen])
        if np.isin(self._owners[~chosen], owners).any():
            raise GuessGymError(
                f"{quoted(name)} belongs to a whole batch, not to some of its games"
            )
        return [self._batches[owner] for owner in owners]

    def _call_one(self, game: int, name: str, **keywords: Any) -> Any:
        return self.env_method(name, indices=game, **keywords)[0]

    def _reset_one(self, game: int, seed: int | None = None, options: Info | None = None) -> Any:
        batch, start = list(self._spans())[self._owners[game]]
        only = {"reset_mask": np.arange(batch.num_envs) == game - start}
        observations, info = batch.reset(
            seed=[seed] * batch.num_envs, options=(options or {}) | only
        )
        self._returns[game] = self._lengths[game] = 0
        return _row(observations, game - start), _by_game(info, batch.num_envs)[game - start]

    def _deal(self, batch: Any, start: int, seeds: list[int | None], options: list[Info]) -> Any:
        shared = all(data_equivalence(option, options[0], exact=True) for option in options)
        observations, info = batch.reset(seed=seeds, options=options[0] if shared else None)
        for game, option in enumerate(options):
            if option and not shared:
                only = {"reset_mask": np.arange(batch.num_envs) == game}
                observations, info = batch.reset(seed=seeds, options=option | only)
        self.reset_infos[start : start + batch.num_envs] = _by_game(info, batch.num_envs)
        return observations

    def _step(self, batch: Any, start: int) -> tuple[Any, Array, Bools, list[Info]]:
        games = slice(start, start + batch.num_envs)
        observations, rewards, terminated, truncated, info = batch.step(self._actions[games])
        returns, lengths = self._returns[games], self._lengths[games]
        returns += rewards
        lengths += 1
        dones = terminated | truncated
        infos = _by_game(info | {"TimeLimit.truncated": truncated & ~terminated}, batch.num_envs)
        finished = np.flatnonzero(dones).tolist()
        if finished:
            now = time.time() - self._started
            for game in finished:
                if "is_success" in infos[game]:  # Not where max_episode_steps cut the game short.
                    infos[game] |= batch.unwrapped.engine.secrets(game)
                infos[game]["terminal_observation"] = _row(observations, game)
                infos[game]["episode"] = {
                    "r": returns.item(game),
                    "l": lengths.item(game),
                    "t": now,
                }
            returns[dones] = lengths[dones] = 0
            observations, info = batch.reset(options={"reset_mask": dones})
            fresh = _by_game(info, batch.num_envs)
            for game in finished:
                self.reset_infos[start + game] = fresh[game]
        return observations, rewards, dones, infos


def _check(batches: tuple[Any, ...]) -> None:
    for batch in batches or (None,):
        if not isinstance(getattr(batch, "unwrapped", None), GameVectorEnv):
            raise GuessGymError(
                f"expected what gym.make_vec gives for our ids, not {quoted(batch)}"
            )
        if batch.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            raise GuessGymError("BatchVecEnv restarts the games itself; leave autoreset_mode out")
        for space in ("single_observation_space", "single_action_space"):
            if getattr(batch, space) != getattr(batches[0], space):
                raise GuessGymError(f"joined batches must have the same {space}")
    require_one_rulebook(batch.unwrapped.setup for batch in batches)


def _holder(batch: Any, name: str) -> Any:
    """The outermost wrapper that has this attribute, or else the batch itself."""
    while batch is not batch.unwrapped and not hasattr(batch, name):
        batch = batch.env
    return batch


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {key: _joined([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(parts)


def _row(observations: Any, game: int) -> Any:
    if isinstance(observations, dict):
        return {key: values[game] for key, values in observations.items()}
    return observations[game]


def _by_game(info: Info, count: int) -> list[Info]:
    """Gymnasium's dictionary of arrays as a dictionary a game."""
    infos: list[Info] = [{} for _ in range(count)]
    for name, values in info.items():
        if name.startswith("_"):
            continue
        if isinstance(values, dict):
            entries = _by_game(values, count)
        else:
            entries = values.tolist() if values.ndim == 1 else list(values)
        present = info.get(f"_{name}")
        for game in range(count) if present is None else np.flatnonzero(present).tolist():
            infos[game][name] = entries[game]
    return infos
