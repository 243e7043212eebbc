"""Measurements that need a process of their own: `python -m` this with a probe's name."""

import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np


def in_new_process(probe: str, *arguments: Any, variables: Mapping[str, str] | None = None) -> Any:
    command = [sys.executable, "-m", __name__, probe, json.dumps(arguments)]
    environment = {**os.environ, **(variables or {})}
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def first_steps(env_id: str, games: int, steps: int, arguments: dict[str, Any]) -> float | None:
    """Make a batch and step it; returns the process's peak memory in MB, where that is known."""
    envs = gym.make_vec(env_id, games, "vector_entry_point", **arguments)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(steps):
        envs.step(envs.action_space.sample())
    return _peak_memory()


def command_cost(arguments: list[str]) -> tuple[float, float | None]:
    """The CPU seconds and the peak memory of a `guessgym` command, start-up included."""
    [program] = entry_points(group="console_scripts", name="guessgym")
    try:
        program.load()(arguments)
    except SystemExit as stop:
        if stop.code:
            raise
    return time.process_time(), _peak_memory()


def _peak_memory() -> float | None:
    # Linux's getrusage would count the memory of the process that started this one.
    if (status := Path("/proc/self/status")).exists():
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return None


def training_seconds(config: str, changes: dict[str, Any], target: float) -> tuple[float, float]:
    """CPU seconds, start-up included, until a saved policy scores `target` on the test words.

    They end with the training if none does. The second number is that policy's score.
    """
    from ...agents.training.config import load_train_config
    from ...agents.training.run import train
    from ..evaluation import evaluate

    settings = load_train_config(config, changes)
    copies: dict[int, tuple[float, bytes]] = {}
    with tempfile.TemporaryDirectory() as folder:
        best = Path(folder, "rl.npz")

        def keep(*unused: int) -> None:
            if best.exists() and (written := best.stat().st_mtime_ns) not in copies:
                copies[written] = time.process_time(), best.read_bytes()

        train(settings, folder, keep)
        keep()
        ended = time.process_time()
        for seconds, content in copies.values():
            best.write_bytes(content)
            result = evaluate(best, settings.game, **settings.env, split="test")
            if (score := -result.mean_reward) <= target:
                return seconds, score
    return ended, score


def textarena_steps(episodes: int) -> float | None:
    """Steps a second of TextArena's Hangman without its wrappers; None where it cannot run."""
    import nltk

    # Its module calls this on import, and the benchmark downloads nothing.
    nltk.download = lambda *names, **options: False
    try:
        env = importlib.import_module("textarena.envs.Hangman.env").HangmanEnv()
    except (ImportError, LookupError, OSError):
        return None
    generator = np.random.default_rng(0)
    guesses = [f"[{letter}]" for letter in "abcdefghijklmnopqrstuvwxyz"]
    orders = [generator.permutation(guesses).tolist() for _ in range(episodes)]
    steps, start = 0, time.perf_counter()
    for order in orders:
        env.reset(num_players=1)
        for guess in order:
            steps += 1
            if env.step(guess)[0]:
                break
    return steps / (time.perf_counter() - start)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
