"""What PPO and MaskablePPO learn with all their defaults, in each game. Needs the train extra."""

import argparse
import statistics
from typing import Any

import gymnasium as gym
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

import guessgym

# Each game's figure, and the arguments under which it is scored.
GAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "Hangman-v0": ("mean_mistakes", {"split": "test", "lives": None}),
    "AdversarialHangman-v0": ("mean_mistakes", {"episodes": 1000}),
    "GuessWho-v0": ("win_rate", {}),
    "GuessWhoBoards-v0": ("win_rate", {"split": "test", "episodes": 2000}),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("games", nargs="*", default=list(GAMES))
parser.add_argument("--steps", type=int, default=20_480)
parser.add_argument("--seeds", type=int, default=3)
options = parser.parse_args()

for game in options.games:
    env_id = f"guessgym/{game}"
    figure, arguments = GAMES[game]
    baseline = guessgym.evaluate("random", env_id, **arguments)
    print(f"{game}, random: {getattr(baseline, figure):.3f}")
    for algorithm in (PPO, MaskablePPO):
        scores = []
        for seed in range(options.seeds):
            model = algorithm("MlpPolicy", gym.make(env_id), seed=seed).learn(options.steps)
            scores.append(getattr(guessgym.evaluate(model, env_id, **arguments), figure))
        spread = f"{min(scores):.3f} to {max(scores):.3f}"
        print(f"{game}, {algorithm.__name__}: {statistics.mean(scores):.3f} ({spread})")
