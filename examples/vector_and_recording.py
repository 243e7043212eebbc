"""Gymnasium's own wrappers: statistics over a batch of games, and one game recorded as a GIF."""

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import RenderCollection
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from PIL import Image

import guessgym

envs = gym.make_vec("guessgym/GuessWho-v0", num_envs=256, opponent="naive")
envs = RecordEpisodeStatistics(envs, buffer_length=10_000)
agent = guessgym.make_agent("greedy", envs)
observations = envs.reset(seed=0)[0]
for _ in range(40):
    observations = envs.step(agent.predict(observations)[0])[0]
returns = np.array(envs.return_queue)
print(f"greedy beat naive in {(returns > 0).mean():.1%} of {len(returns):,} games")

env = RenderCollection(gym.make("guessgym/GuessWho-v0", render_mode="rgb_array"))
observation = env.reset(seed=0)[0]
over = False
while not over:
    observation, reward, terminated, truncated, info = env.step(agent.predict(observation)[0])
    over = terminated or truncated
first, *rest = (Image.fromarray(frame) for frame in np.array(env.render()))
first.save("guess-who.gif", save_all=True, append_images=rest, duration=800, loop=0)
print(f"wrote {1 + len(rest)} frames to guess-who.gif")
