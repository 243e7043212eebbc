"""Training steps a second, by the kind of environment and by the algorithm."""

import statistics
import time
from typing import Any

import gymnasium as gym
from stable_baselines3.common.vec_env import DummyVecEnv

from ...agents.models import make_model
from ...agents.training.config import load_train_config
from ...agents.training.trainer import Trainer, private_globals
from ...agents.vec_env import BatchVecEnv

_ROLLOUT = 16
_MOST_GAMES = 256
_TURNS = 8


def training_rates(env_id: str, steps: int) -> dict[str, float]:
    games = min(steps // _ROLLOUT, _MOST_GAMES)
    vectors = {
        "DummyVecEnv": DummyVecEnv([lambda: gym.make(env_id)] * games),
        "BatchVecEnv": BatchVecEnv(gym.make_vec(env_id, games)),
    }
    with private_globals(threads=1):
        return {name: _rate(vector, steps) for name, vector in vectors.items()}


def ppo_rates(game: str, steps: int, device: str) -> dict[str, float]:
    """Both masked PPOs on one thread, with the same flat network, critic and batch sizes."""
    games = steps // _ROLLOUT * (1 if device == "cpu" else 16)
    rl = {"envs": games, "rollout": _ROLLOUT, "batch_size": 4 * games, "critic_width": 64}
    config = load_train_config(
        {"game": game, "network": {"kind": "mlp"}, "rl": rl, "device": device}
    )
    phases, clock = {}, time.process_time if device == "cpu" else time.perf_counter
    rates: dict[str, list[float]] = {"maskable-ppo": [], "native-ppo": []}
    with private_globals(1, config.device):
        for name in rates:
            settings = load_train_config(config, {"rl.algorithm": name, "rl.epochs": 1})
            (phases[name],) = Trainer(settings).phases
        for seed in range(_TURNS):  # They take turns, so a busy spell slows both alike.
            for name, phase in phases.items():
                start = clock()
                phase.run_round(0, 4 * phase.stride, seed, lambda done: None)
                rates[name].append(4 * phase.stride / (clock() - start))
    return {name: statistics.median(turns[1:]) for name, turns in rates.items()}


def _rate(vector: Any, steps: int) -> float:
    batch_size = 2 * vector.num_envs
    sizes: dict[str, Any] = {"n_steps": _ROLLOUT, "batch_size": batch_size, "n_epochs": 2}
    model = make_model(vector, seed=0, device="cpu", **sizes)
    model.learn(1)
    start = time.perf_counter()
    model.learn(steps)
    return float(model.num_timesteps / (time.perf_counter() - start))
