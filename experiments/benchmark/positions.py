"""What it costs to deal one position to a whole batch, beside a step of that batch."""

import statistics
import time
from typing import Any

import gymnasium as gym

from ...envs.arrays import Array
from .stepping import RecordedActions

_ROUNDS = 7
_TURNS = 4
_DEALS = 20


def deal_and_step_seconds(env_id: str, games: int, steps: int) -> tuple[float, float]:
    """Medians for the dearest position of a game's first turns, and for a step of random play."""
    envs: Any = gym.make_vec(env_id, games, "vector_entry_point")
    replay, positions = RecordedActions(env_id, games, steps), _first_positions(env_id)
    step_times, deal_times = [], []
    for _ in range(_ROUNDS):  # They take turns, so a busy spell slows both alike.
        step_times.append(replay.counted / replay.steps_per_second() / steps)
        deal_times.append([_deal_seconds(envs, position) for position in positions])
    dearest = max(map(statistics.median, zip(*deal_times, strict=True)))
    return dearest, statistics.median(step_times)


def _first_positions(env_id: str) -> list[Array]:
    """Those of one game that takes the actions in their order."""
    env = gym.make(env_id)
    positions = [env.reset(seed=0)[0]]
    for action in range(_TURNS):
        position, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            break
        positions.append(position)
    return positions


def _deal_seconds(envs: Any, position: Array) -> float:
    start = time.perf_counter()
    for _ in range(_DEALS):
        envs.reset(options={"position": position})
    return (time.perf_counter() - start) / _DEALS
