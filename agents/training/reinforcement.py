"""What the RL algorithms share."""

from collections.abc import Callable, Mapping
from typing import Any

import torch

from ...envs.arrays import Array
from ...envs.core.players import Player
from ..policies.torch_modules import PolicyModule
from .config import Reinforcement
from .environments import Environments
from .phase import Phase

AsOpponent = Callable[[Mapping[str, Array]], Player] | None
"""Turns weights into a player, where the policy meets its earlier copies."""

_MOST_COPIES = 4


class RLPhase(Phase):
    name = "rl"

    def __init__(
        self,
        settings: Reinforcement,
        module: PolicyModule,
        envs: Environments,
        temperature: float,
        as_opponent: AsOpponent,
    ) -> None:
        super().__init__(settings.steps, settings.rounds, settings.envs * settings.rollout)
        self.method, self.module = settings.algorithm, module
        self.settings, self.envs, self.temperature = settings, envs, temperature
        self.sampling_temperature = None if settings.algorithm == "dqn" else temperature
        envs.require_room(settings.envs, "rl.envs", self_plays=True)
        # Equal minibatches: a last one of a single step has no spread to normalise by.
        sizes = range(min(settings.batch_size, self.stride), self.stride + 1)
        self.batch_size = next(size for size in sizes if self.stride % size == 0)
        self.copies: list[dict[str, torch.Tensor]] = []
        self._as_opponent = as_opponent

    def next_batches(self) -> list[Any]:
        """A round's games. "self" is the policy as it began this round and the few before."""
        if self._as_opponent is None:
            return self.envs.batches(self.settings.envs)
        newest = {name: torch.from_numpy(array) for name, array in self.module.arrays().items()}
        self.copies = [*self.copies, newest][-_MOST_COPIES:]
        copies = ({name: weight.numpy() for name, weight in copy.items()} for copy in self.copies)
        return self.envs.batches(self.settings.envs, list(map(self._as_opponent, copies)))
