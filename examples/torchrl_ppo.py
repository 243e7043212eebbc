"""TorchRL's PPO learns Hangman, from `GymEnv(id)` and then from a native batch.

Needs `pip install torchrl`.
"""

from typing import Any

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import GymEnv, GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import guessgym

ID = "guessgym/Hangman-v0"


class Network(torch.nn.Module):
    """A linear map of the one-hot observation."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(torch.zeros(28, outputs))

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        # A row for each symbol on the board: 0 is past the end, 1 a blank, and 2 + i letter i.
        return self.table[observation[..., :32].long()].mean(-2)


class Player:
    """What `evaluate` needs."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def predict(self, observation: Any, action_masks: Any = None) -> tuple[Any, None]:
        logits = self.network(torch.tensor(observation))
        return logits.masked_fill(~torch.tensor(action_masks), -torch.inf).argmax(-1).numpy(), None


def train(env: Any, rounds: int, steps: int) -> Player:
    torch.manual_seed(0)
    env.set_seed(0)
    network = Network(26)

    def policy(observation: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return network(observation), observation[..., 32:58] == 0  # The letters not yet guessed.

    actor = ProbabilisticActor(
        TensorDictModule(policy, ["observation"], ["logits", "mask"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(Network(1))
    loss = ClipPPOLoss(actor, critic, functional=False)
    loss.make_value_estimator(gamma=0.0)  # A guess is judged by its own hit or miss.
    optimizer = torch.optim.Adam([*network.parameters(), *critic.parameters()], lr=0.1)
    for _ in range(rounds):
        with torch.no_grad():
            games = env.rollout(steps, actor, break_when_any_done=False)
            loss.value_estimator(games)
        for _ in range(4):
            terms = loss(games)
            optimizer.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimizer.step()
    return Player(network)


single = GymEnv(ID, lives=None, categorical_action_encoding=True)
# TorchRL restarts finished games itself.
envs = gym.make_vec(ID, num_envs=32, lives=None, autoreset_mode="Disabled")
batch = GymWrapper(envs, categorical_action_encoding=True)

agents: dict[str, Player | str] = {
    "GymEnv": train(single, rounds=24, steps=96),
    "native batch": train(batch, rounds=24, steps=24),
    "random": "random",
}
for name, agent in agents.items():
    result = guessgym.evaluate(agent, ID, split="test", lives=None)
    print(f"{name}: {result.mean_mistakes:.2f} mistakes")
