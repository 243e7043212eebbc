"""sb3-contrib's MaskablePPO learns Guess Who solitaire. Needs the train extra."""

import argparse

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import guessgym

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=30_000)
steps = parser.parse_args().steps

envs = make_vec_env("guessgym/GuessWho-v0", n_envs=8, seed=0, env_kwargs={"opponent": None})
model = MaskablePPO("MlpPolicy", envs, n_steps=64, batch_size=128, n_epochs=4, seed=0)
model.learn(steps)

agents: dict[str, MaskablePPO | str] = {"MaskablePPO": model, "greedy": "greedy"}
for name, agent in agents.items():
    result = guessgym.evaluate(agent, "guessgym/GuessWho-v0", opponent=None)
    print(f"{name}: {result.mean_questions:.2f} questions")
