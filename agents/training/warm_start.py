"""Supervised learning before RL.

The network plays the games that it learns from, so it meets its own mistakes, and one forward
pass gives both the loss and the next move.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...envs.arrays import Array, Bools, Ints
from ...envs.core.players import Actor
from ..policies.policy import Policy
from ..policies.torch_modules import PolicyModule
from .config import WarmStart
from .environments import Batch, Environments
from .phase import FORBIDDEN, Phase, Tick


class Supervised(Phase):
    name = "warm-start"

    def __init__(self, settings: WarmStart, module: PolicyModule) -> None:
        super().__init__(settings.steps, settings.rounds, settings.batch_size)
        self.module = module
        self._settings = settings
        self._optimizer = torch.optim.AdamW(
            module.parameters(), betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> dict[str, float]:
        updates, total = range(start, end, self.stride), torch.zeros((), device=self.module.device)
        for done, loss in zip(updates, self._losses(seed), strict=False):
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1.0)
            rate = self._settings.learning_rate * self.rate_share(done + self.stride // 2)
            self._optimizer.param_groups[0]["lr"] = rate
            self._optimizer.step()
            total += loss.detach()
            tick(done + self.stride)
        return {"loss": total.item() / len(updates)}

    def state(self) -> dict[str, Any]:
        return {"module": self.module.state_dict(), "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self.module.load_state_dict(state["module"])
        self._optimizer.load_state_dict(state["optimizer"])

    @abstractmethod
    def _losses(self, seed: int) -> Iterator[Tensor]:
        """Deal fresh games and play them for ever, giving the loss of each batch of positions."""


class Imitate(Supervised):
    """Predicts the move that a teacher would make."""

    def __init__(
        self, settings: WarmStart, module: PolicyModule, envs: Environments, teacher: str
    ) -> None:
        super().__init__(settings, module)
        self.method = f"warm start (imitating {Path(teacher).name})"
        envs.require_room(settings.batch_size, "warm_start.batch_size", self_plays=False)
        self._batches = envs.batches(settings.batch_size)
        # A teacher for each opponent, since a best response depends on it.
        self._teachers = [envs.player(teacher, env.engine, "teacher") for env in self._batches]
        first, setup = self._teachers[0], self._batches[0].setup
        Actor(first, setup, "teacher")
        if isinstance(first, Policy):
            self.seen = first.seen

    def _losses(self, seed: int) -> Iterator[Tensor]:
        games, module = Batch(self._batches, seed), self.module
        generator = np.random.default_rng(seed)
        actors = [Actor(teacher, games.engines[0].setup, "teacher") for teacher in self._teachers]
        while True:
            advice = []
            for actor, engine in zip(actors, games.engines, strict=True):
                every = np.arange(engine.count)
                draws = partial(engine.streams.uniform, every)
                advice.append(actor.act(engine.observations(), draws, every))
            targets, allowed = module.tensor(np.concatenate(advice)), games.masks()
            scores, masks = module(module.tensor(games.observations())), module.tensor(allowed)
            games.play(sample(scores, allowed, 1.0, generator))
            for actor, engine in zip(actors, games.engines, strict=True):
                actor.forget(np.flatnonzero(engine.over))
            games.restart()
            logits = scores.masked_fill(~masks, FORBIDDEN)
            losses = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
            # A teacher may repeat itself once a game is decided, and that is nothing to learn.
            yield (losses * masks.gather(1, targets[:, None])[:, 0]).mean()


def sample(
    scores: Tensor, allowed: Bools, temperature: Array | float, generator: np.random.Generator
) -> Ints:
    gumbel = -np.log(generator.standard_exponential(allowed.shape, np.float32) + 1e-20)
    noisy = scores.numpy(force=True) + temperature * gumbel
    actions: Ints = np.where(allowed, noisy, -np.inf).argmax(axis=1)
    return actions
