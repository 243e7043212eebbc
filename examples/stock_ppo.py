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


def score(player: Any, game: str, deterministic: bool | None = None) -> float:
    figure, arguments = GAMES[game]
    result = guessgym.evaluate(player, f"guessgym/{game}", deterministic=deterministic, **arguments)
    return float(getattr(result, figure))


for game in options.games:
    print(f"{game}, random: {score('random', game):.3f}")
    for algorithm in (PPO, MaskablePPO):
        models = [
            algorithm("MlpPolicy", gym.make(f"guessgym/{game}"), seed=seed).learn(options.steps)
            for seed in range(options.seeds)
        ]
        for way, deterministic in ("likeliest move", True), ("sampled", False):
            scores = [score(model, game, deterministic) for model in models]
            summary = f"{statistics.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})"
            print(f"{game}, {algorithm.__name__}, {way}: {summary}")
