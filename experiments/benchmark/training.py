"""Training steps a second: the same MaskablePPO on single environments and on a native batch."""

import time
from typing import Any

import gymnasium as gym
from stable_baselines3.common.vec_env import DummyVecEnv

from ...agents.models import make_model
from ...agents.training.trainer import private_globals
from ...agents.vec_env import BatchVecEnv

_ROLLOUT = 16
_MOST_GAMES = 256


def training_rates(env_id: str, steps: int) -> dict[str, float]:
    games = min(steps // _ROLLOUT, _MOST_GAMES)
    vectors = {
        "DummyVecEnv": DummyVecEnv([lambda: gym.make(env_id)] * games),
        "BatchVecEnv": BatchVecEnv(gym.make_vec(env_id, games)),
    }
    with private_globals(threads=1):
        return {name: _rate(vector, steps) for name, vector in vectors.items()}


def _rate(vector: Any, steps: int) -> float:
    batch_size = 2 * vector.num_envs
    model = make_model(vector, n_steps=_ROLLOUT, batch_size=batch_size, n_epochs=2, seed=0)
    model.learn(1)
    start = time.perf_counter()
    model.learn(steps)
    return float(model.num_timesteps / (time.perf_counter() - start))
