"""stable-baselines3 policies around our networks."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Space
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from ..policies.network import sizes_of
from ..policies.torch_modules import PolicyModule
from .config import CRITIC_WIDTH, LEAST_CRITIC_RATE
from .torch_network import (
    critic_input_count,
    critic_inputs,
    make_critic,
    module_of,
    require_finite,
)


class Scorer(BaseFeaturesExtractor):
    """Gives each action's score, and after those what the critic sees."""

    highest: Tensor

    def __init__(
        self,
        space: Box,
        network: Any,
        bfloat16: bool,
        temperature: float,
        critic_width: int = CRITIC_WIDTH,
    ) -> None:
        module = module_of(network, bfloat16)
        self.actions = network.setup.action_count
        super().__init__(space, self.actions + critic_input_count(module))
        self.network, self.critic_width = module, critic_width
        self._temperature = temperature
        self.register_buffer("highest", torch.tensor(space.high).clamp(min=1), persistent=False)

    def forward(self, observations: Tensor) -> Tensor:
        outputs = self.network.outputs(observations.long())
        require_finite(outputs.scores)
        features = critic_inputs(outputs, observations, self.highest)
        return torch.hstack([outputs.scores / self._temperature, features])


class _Heads(nn.Module):
    """Stands where stable-baselines3 has its hidden layers."""

    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self._actions = scorer.actions
        self.critic = make_critic(scorer.features_dim - scorer.actions, scorer.critic_width)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: Tensor) -> Tensor:
        return features[:, : self._actions]

    def forward_critic(self, features: Tensor) -> Any:
        return self.critic(features[:, self._actions :])


class _FirstColumns(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = count

    def forward(self, features: Tensor) -> Tensor:
        return features[:, : self._count]


class _Scored:
    def __init__(self, observation_space: Space[Any], *arguments: Any, **keywords: Any) -> None:
        # Shown a Box, stable-baselines3 skips its slow one-hot encoding.
        space, highest = observation_space, sizes_of(observation_space) - 1
        box = space if isinstance(space, Box) else Box(0, highest.astype(np.float32))
        parent: Any = super()
        parent.__init__(box, *arguments, **keywords | {"features_extractor_class": Scorer})

    @property
    def trained_setup(self: Any) -> Any:
        """Whoever plays the model checks this, as its network knows one alphabet or board."""
        return self.features_extractor_kwargs["network"].setup


class _ActorCritic(_Scored):
    features_extractor: Any
    mlp_extractor: Any
    action_net: Any
    value_net: Any

    def _build(self: Any, lr_schedule: Schedule) -> None:
        self.mlp_extractor = _Heads(self.features_extractor)
        self.action_net = self.value_net = nn.Identity()
        parts = self.features_extractor, self.mlp_extractor
        groups = [{"params": part.parameters()} for part in parts]
        self.optimizer = self.optimizer_class(groups, lr=lr_schedule(1), **self.optimizer_kwargs)
        self.optimizer.register_step_pre_hook(_hurry_critic)


def _hurry_critic(optimizer: torch.optim.Optimizer, *unused: Any) -> None:
    critic = optimizer.param_groups[1]
    critic["lr"] = max(critic["lr"], LEAST_CRITIC_RATE)


class MaskablePPOPolicy(_ActorCritic, MaskableActorCriticPolicy):
    pass


class PPOPolicy(_ActorCritic, ActorCriticPolicy):
    pass


class QPolicy(_Scored, DQNPolicy):
    def make_q_net(self) -> QNetwork:
        q_network = super().make_q_net()
        q_network.q_net = nn.Sequential(_FirstColumns(int(q_network.action_space.n)))
        return q_network


def network_of(policy: BasePolicy) -> PolicyModule | None:
    """The network that chooses the actions, if it is one of ours."""
    scorer = (policy.q_net if isinstance(policy, DQNPolicy) else policy).features_extractor
    return scorer.network if isinstance(scorer, Scorer) else None


def temperature_of(policy: Any) -> float | None:
    """What one of ours divides its scores by as it samples. DQN does not sample by them."""
    if isinstance(policy, DQNPolicy):
        return None
    return float(policy.features_extractor_kwargs["temperature"])
