"""A player that searches: it tries each move in a batch of games that a baseline plays out."""

from functools import cache
from typing import Any

import gymnasium as gym
import numpy as np

import guessgym

TRIALS = 200  # Of each move.


class Rollouts(guessgym.Agent[Any]):
    def __init__(self, baseline: str, env_id: str, **arguments: Any) -> None:
        self.baseline: Any = guessgym.make_agent(baseline, gym.make(env_id, **arguments))
        super().__init__(self.baseline.setup)
        games = np.arange(self.setup.action_count * TRIALS)
        self.first_moves, self.seeds = np.divmod(games, TRIALS)  # All moves meet the same secrets.
        self.envs: Any = gym.make_vec(env_id, len(games), autoreset_mode="Disabled", **arguments)
        self.best_move = cache(lambda row: self.search(np.array(row)))

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return np.array([self.best_move(tuple(row)) for row in observations.tolist()])

    def search(self, position: np.ndarray) -> Any:
        returns = self.play_out(position).reshape(-1, TRIALS)
        gains = returns - returns[self.baseline.predict(position)[0]]
        sure_gains = gains.mean(axis=1) - 2 * gains.std(axis=1) / TRIALS**0.5  # Less mere luck.
        return np.where(self.setup.allowed(position), sure_gains, -np.inf).argmax()

    def play_out(self, position: np.ndarray) -> Any:
        self.envs.reset(seed=self.seeds, options={"position": position})
        seen, returns, terminated, truncated, _ = self.envs.step(self.first_moves)
        while not (terminated | truncated).all():
            seen, rewards, terminated, truncated, _ = self.envs.step(self.baseline.predict(seen)[0])
            returns += rewards
        return returns


def compare(baseline: str, env_id: str, **arguments: Any) -> None:
    for name, player in (baseline, baseline), ("rollouts", Rollouts(baseline, env_id, **arguments)):
        regret = guessgym.review(player, env_id, **arguments).mean_regret
        print(f"{env_id}, {name}: mean regret {regret:.3f}")


if __name__ == "__main__":
    compare("candidates", "guessgym/Hangman-v0", words="common", length=3, split="all", lives=None)
    compare("greedy", "guessgym/GuessWho-v0", board="random:characters=12,traits=10")
