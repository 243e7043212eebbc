"""Steps a second of the batched environments, beside Gymnasium's vector CartPole."""

import statistics
import time
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

YARDSTICK = "CartPole-v1"

_ROUNDS = 7


class RecordedActions:
    """Actions recorded ahead of time, so that only `step` is timed.

    Each game takes its actions in a random order of its own, drawn anew with each episode.
    CartPole, with only two, takes them at random. A step that only resets is not counted.
    """

    def __init__(self, env_id: str, games: int, steps: int, **arguments: Any) -> None:
        envs: Any = gym.make_vec(env_id, games, "vector_entry_point", **arguments)
        self._envs = envs
        generator = np.random.default_rng(0)
        self.actions = np.empty((steps, games), np.int64)
        self.counted = 0
        resetting = np.zeros(games, np.bool_)
        _, info = self._envs.reset(seed=0)
        for actions in self.actions:
            scores = generator.random((games, self._envs.single_action_space.n))
            actions[:] = (scores + info.get("action_mask", 0)).argmax(axis=1)
            _, _, terminated, truncated, info = self._envs.step(actions)
            self.counted += int(games - resetting.sum())
            resetting = terminated | truncated

    def steps_per_second(self) -> float:
        self._envs.reset(seed=0)
        start = time.perf_counter()
        for actions in self.actions:
            self._envs.step(actions)
        return self.counted / (time.perf_counter() - start)


def step_rates(env_ids: Sequence[str], games: int, steps: int) -> dict[str, float]:
    """The median rate of each id. They take turns, so a busy spell slows all of them alike."""
    replays = [RecordedActions(env_id, games, steps) for env_id in env_ids]
    rounds = [[replay.steps_per_second() for replay in replays] for _ in range(_ROUNDS)]
    return dict(zip(env_ids, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def single_step_rate(env_id: str, episodes: int) -> float:
    """The same method for one environment without wrappers, its resets timed but not counted."""
    env: Any = gym.make(env_id).unwrapped
    generator = np.random.default_rng(0)
    orders = [generator.permutation(env.action_space.n).tolist() for _ in range(episodes)]
    env.reset(seed=0)
    env.step(0)
    steps, start = 0, time.perf_counter()
    for order in orders:
        env.reset()
        for action in order:
            steps += 1
            if env.step(action)[2]:
                break
    return steps / (time.perf_counter() - start)
