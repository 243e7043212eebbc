"""Masked PPO, straight on the native batches: play a rollout, estimate advantages, update.

The rollout stays on the network's device. Only the engines' arrays cross over, once a step.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from ..policies.network import sizes_of
from .config import LEAST_CRITIC_RATE
from .environments import Batch
from .phase import FORBIDDEN, Tick
from .reinforcement import RLPhase
from .torch_network import critic_input_count, critic_inputs, make_critic

_FIGURES = "loss", "policy_loss", "value_loss", "entropy"
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0}
_ADAM |= {"fused": True, "amsgrad": False, "maximize": False}


class Rollout(NamedTuple):
    """A row for each step of each game."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


class NativePPO(RLPhase):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        module = self.module
        highest = np.maximum(sizes_of(module.network.setup.observation_space) - 1, 1)
        self._highest = module.tensor(highest.astype(np.float32))
        critic = make_critic(critic_input_count(module), self.settings.critic_width)
        self._parts = nn.ModuleDict({"policy": module, "critic": critic.to(module.device)})
        # Adam's two running means and its count, by weight.
        self._adam = {
            weight: (torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in self._parts.parameters()
        }

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> dict[str, float]:
        games, settings = Batch(self.next_batches(), seed), self.settings
        self._running, self._return_sum, self._episodes = np.zeros(settings.envs), 0.0, 0
        figures = []
        for done in range(start, end, self.stride):
            self._parts.eval()
            rollout = self._play(games)
            self._parts.train()
            rate = settings.learning_rate * self.rate_share(done + self.stride // 2)
            for _ in range(settings.epochs):
                order = torch.randperm(self.stride, device=self.module.device)
                for rows in order.view(-1, self.batch_size):
                    losses = self._losses(
                        Rollout(*(part.index_select(0, rows) for part in rollout))
                    )
                    self._descend(losses[0], rate)
                    figures.append(losses.detach())
            tick(done + self.stride)
        means = dict(zip(_FIGURES, torch.stack(figures).mean(0).tolist(), strict=True))
        returns = {"episode_return": self._return_sum / self._episodes} if self._episodes else {}
        return means | returns

    def _evaluate(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log probability of each action, and the critic's value."""
        outputs = self.module.outputs(observations)
        logits = outputs.scores / self.temperature + (1 - masks.float()) * FORBIDDEN
        values = self._parts["critic"](critic_inputs(outputs, observations, self._highest))
        return logits.log_softmax(1), values[:, 0]

    def _values(self, games: Batch) -> Tensor:
        tensor = self.module.tensor
        return self._evaluate(tensor(games.observations()), tensor(games.masks()))[1]

    @torch.no_grad()
    def _play(self, games: Batch) -> Rollout:
        settings, tensor, steps = self.settings, self.module.tensor, []
        for _ in range(settings.rollout):
            observations, masks = tensor(games.observations()), tensor(games.masks())
            logs, values = self._evaluate(observations, masks)
            actions = (logs - (-torch.rand_like(logs).clamp(min=1e-20).log()).log()).argmax(1)
            paid, terminated, truncated = games.play(actions.numpy(force=True))
            rewards, over = tensor(paid.astype(np.float32)), terminated | truncated
            if (cut_short := truncated & ~terminated).any():
                rewards += settings.gamma * self._values(games) * tensor(cut_short)
            games.restart()
            self._count_returns(paid, over)
            chosen = logs.gather(1, actions[:, None])[:, 0]
            steps.append((observations, masks, actions, chosen, values, rewards, tensor(~over)))

        # Generalised advantage estimation, from the last step back.
        rows, ahead = [], torch.zeros_like(values)
        following = self._values(games) if settings.gamma else ahead
        for *taken, values, rewards, going_on in reversed(steps):
            future = settings.gamma * going_on * (following + settings.gae_lambda * ahead)
            ahead, following = rewards + future - values, values
            rows.append((*taken, ahead, ahead + values))
        return Rollout(*map(torch.cat, zip(*rows, strict=True)))

    def _count_returns(self, rewards: Any, over: Any) -> None:
        self._running += rewards
        self._return_sum += float(self._running[over].sum())
        self._episodes += int(over.sum())
        self._running[over] = 0

    def _losses(self, batch: Rollout) -> Tensor:
        """The figures that `_FIGURES` names. The first is the one to descend."""
        settings, clip = self.settings, self.settings.clip_range
        logs, values = self._evaluate(batch.observations, batch.masks)
        ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.log_probabilities).exp()
        gains = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        policy_loss = -torch.minimum(
            gains * ratios, gains * ratios.clamp(1 - clip, 1 + clip)
        ).mean()
        value_loss = nn.functional.mse_loss(values, batch.returns)
        # exp is many times slower where it underflows, as it would for every masked action.
        floored = logs.clamp(min=-30)
        entropy = -(floored.exp() * floored).sum() / len(logs)
        loss = policy_loss + settings.value_weight * value_loss - settings.entropy * entropy
        return torch.stack([loss, policy_loss, value_loss, entropy])

    def _descend(self, loss: Tensor, rate: float) -> None:
        """By Adam's function, as its class takes two seconds to import torch's compiler."""
        self._parts.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._parts.parameters(), self.settings.max_grad_norm or 0.5)
        for name, lr in (("policy", rate), ("critic", max(rate, LEAST_CRITIC_RATE))):
            used = [(w, w.grad) for w in self._parts[name].parameters() if w.grad is not None]
            columns = zip(*((w, grad, *self._adam[w]) for w, grad in used), strict=True)
            weights, gradients, means, squares, counts = map(list, columns)
            adam(weights, gradients, means, squares, [], counts, lr=lr, **_ADAM)

    def state(self) -> dict[str, Any]:
        adam_state = list(self._adam.values())
        return {"policy": self._parts.state_dict(), "optimizer": adam_state, "copies": self.copies}

    def restore(self, state: dict[str, Any]) -> None:
        self._parts.load_state_dict(state["policy"])
        self.copies = state["copies"]
        for weight, saved in zip(self._adam, state["optimizer"], strict=True):
            self._adam[weight] = tuple(part.to(weight.device) for part in saved)
