"""Minari records `bayes` playing Hangman, and a network clones it from the loaded data set.

Needs `pip install "minari[create,hdf5]" torch`.
"""

import os
import tempfile
from typing import Any

import gymnasium as gym
import minari
import numpy as np
import torch

import guessgym
from guessgym.envs.wrappers import EvenInfo

ID, DATASET = "guessgym/Hangman-v0", "hangman/bayes-v0"

# Leave these two lines out to keep the data set in ~/.minari.
folder = tempfile.TemporaryDirectory()
os.environ["MINARI_DATASETS_PATH"] = folder.name

env = minari.DataCollector(EvenInfo(gym.make(ID, lives=None)), record_infos=True)
teacher = guessgym.make_agent("bayes", env)
for seed in range(200):
    observation, info = env.reset(seed=seed)
    over = False
    while not over:
        action, _ = teacher.predict(observation)
        observation, reward, terminated, truncated, info = env.step(action)
        over = terminated or truncated
env.create_dataset(DATASET, algorithm_name="bayes", description="bayes on the train split")
env.close()

episodes = list(minari.load_dataset(DATASET))
seen = torch.tensor(np.concatenate([game.observations[:-1] for game in episodes]))
masks = torch.tensor(np.concatenate([game.infos["action_mask"][:-1] for game in episodes]))
actions = torch.tensor(np.concatenate([game.actions for game in episodes]))
print(f"loaded {len(actions):,} moves of {len(episodes)} games")


class Clone(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # A row for each symbol on the board: 0 is past the end, 1 a blank, and 2 + i letter i.
        self.rows = torch.nn.EmbeddingBag(28, 26)

    def forward(self, seen: torch.Tensor, masks: torch.Tensor) -> Any:
        return self.rows(seen[:, :32].long()).masked_fill(masks == 0, -torch.inf)

    def predict(self, observation: Any, action_masks: Any = None) -> tuple[Any, None]:
        return self(torch.tensor(observation), torch.tensor(action_masks)).argmax(-1).numpy(), None


torch.manual_seed(0)
clone = Clone()
optimizer = torch.optim.Adam(clone.parameters(), lr=0.1)
for _ in range(100):
    optimizer.zero_grad()
    loss: Any = torch.nn.functional.cross_entropy(clone(seen, masks), actions)
    loss.backward()
    optimizer.step()

agents: dict[str, Clone | str] = {"clone": clone, "random": "random"}
for name, agent in agents.items():
    result = guessgym.evaluate(agent, ID, split="test", lives=None)
    print(f"{name}: {result.mean_mistakes:.2f} mistakes")
