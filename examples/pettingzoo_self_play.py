"""Self-play in PettingZoo: one table of values learns Guess Who from both seats.

Then it takes each seat against a baseline. Needs the multiagent extra.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import guessgym
from guessgym.envs.guess_who import aec_env

Seen = dict[str, Any]
Players = Mapping[str, Callable[[Seen], Any]]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=5000)
games = parser.parse_args().games

env = aec_env(board="random:characters=12,traits=8,seed=1")
setup = env.unwrapped.setup
generator = np.random.default_rng(0)
# For each set of standing characters and each question: the rewards that followed, and how often.
totals: dict[bytes, Any] = defaultdict(lambda: np.zeros(setup.action_count))
visits: dict[bytes, Any] = defaultdict(lambda: np.ones(setup.action_count))


def position(seen: Seen) -> bytes:
    return bytes(setup.standing(seen["observation"]))


def learner(seen: Seen, noise: float = 0.0) -> Any:
    visited = visits[position(seen)]
    values = (totals[position(seen)] + noise * generator.normal(0, np.sqrt(visited))) / visited
    return np.where(seen["action_mask"], values, -np.inf).argmax()


def play(players: Players, seed: int) -> tuple[dict[str, float], list[tuple[str, bytes, int]]]:
    """Gives each player's reward, and the moves that were made."""
    env.reset(seed=seed)
    rewards, moves = {}, []
    for player in env.agent_iter():
        seen, rewards[player], terminated, truncated, _ = env.last()
        action = None if terminated or truncated else players[player](seen)
        if action is not None:
            moves.append((player, position(seen), action))
        env.step(action)
    return rewards, moves


explorers = dict.fromkeys(env.possible_agents, lambda seen: learner(seen, noise=1.0))
for seed in range(games):
    rewards, moves = play(explorers, seed)
    for player, key, action in moves:
        totals[key][action] += rewards[player]
        visits[key][action] += 1

naive = guessgym.make_agent("naive", env, seed=0)
for seat in env.possible_agents:
    players = dict.fromkeys(env.possible_agents, lambda seen: naive.predict(seen)[0])
    players[seat] = learner
    wins = [play(players, games + seed)[0][seat] > 0 for seed in range(games // 5)]
    print(f"as {seat}, the learner beat naive in {np.mean(wins):.0%} of {len(wins):,} games")
