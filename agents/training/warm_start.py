"""Supervised learning before RL: from the hidden letters of words, or from a teacher's moves.

In both, the network plays the games that it learns from, so it meets its own mistakes, and one
forward pass gives both the loss and the next move.
"""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...envs.arrays import Array, Bools, Ints
from ...envs.core.players import Actor
from ..lookup import make_agent
from ..policies.network import Outputs
from .config import WarmStart
from .environments import Environments
from .phase import Phase, Tick
from .torch_network import TorchNetwork

_WEIGHT_DECAY = 0.1
_FORBIDDEN = -1e9


class Supervised(Phase):
    name = "warm-start"

    def __init__(self, settings: WarmStart, module: TorchNetwork) -> None:
        super().__init__(settings.steps, settings.rounds, settings.batch_size)
        self.module = module
        self._settings = settings
        self._optimizer = torch.optim.AdamW(
            module.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> None:
        generator = np.random.default_rng(seed)
        size = self._settings.batch_size
        for done in range(start, end, size):
            loss = self._play(done // size, generator)
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1.0, foreach=True)
            rate = self._settings.learning_rate * self.rate_share(done + size // 2)
            self._optimizer.param_groups[0]["lr"] = rate
            self._optimizer.step()
            tick(done + size)

    def state(self) -> dict[str, Any]:
        return {"module": self.module.state_dict(), "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self.module.load_state_dict(state["module"])
        self._optimizer.load_state_dict(state["optimizer"])

    @abstractmethod
    def _play(self, update: int, generator: np.random.Generator) -> Tensor:
        """Make a move in each game of a batch; returns the loss on the positions before it."""


class Imitate(Supervised):
    """Predicts the move that a teacher would make."""

    def __init__(
        self,
        settings: WarmStart,
        module: TorchNetwork,
        envs: Environments,
        teacher: str,
        label: str,
    ) -> None:
        super().__init__(settings, module)
        self.method = f"warm start (imitating {label})"
        self._batches = envs.batches(settings.batch_size)
        # A teacher for each opponent, since a best response depends on it.
        self._teachers = [
            Actor(make_agent(teacher, env), env.setup, "teacher") for env in self._batches
        ]

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> None:
        for index, env in enumerate(self._batches):
            env.reset(seed=seed + index * self._settings.batch_size)
        super().run_round(start, end, seed, tick)

    def _play(self, update: int, generator: np.random.Generator) -> Tensor:
        parts = [env.engine.observations() for env in self._batches]
        advice = [
            teacher.act(part, lambda: generator.random(len(part)))  # noqa: B023
            for teacher, part in zip(self._teachers, parts, strict=True)
        ]
        seen = np.concatenate(parts)
        allowed = self.module.network.setup.allowed(seen)
        outputs = self.module(seen)
        actions = sample(outputs, allowed, 1.0, generator)
        for env in self._batches:
            env.engine.play(actions[: env.num_envs])
            env.engine.deal(np.flatnonzero(env.engine.over))
            actions = actions[env.num_envs :]
        # A teacher may repeat itself once a game is decided, and that is nothing to learn.
        targets = np.concatenate(advice)
        usable = torch.tensor(allowed[np.arange(len(seen)), targets])
        logits = outputs.scores.masked_fill(torch.tensor(~allowed), _FORBIDDEN)
        losses = torch.nn.functional.cross_entropy(logits, torch.tensor(targets), reduction="none")
        return losses[usable].sum() / len(seen)


def sample(
    outputs: Outputs, allowed: Bools, temperature: Array | float, generator: np.random.Generator
) -> Ints:
    noisy = outputs.scores.numpy(force=True) + temperature * generator.gumbel(size=allowed.shape)
    actions: Ints = np.where(allowed, noisy, -np.inf).argmax(axis=1)
    return actions
