"""A stretch of training that goes in rounds, and can stop and go on between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs.arrays import Bits
from ..policies.torch_modules import PolicyModule

Tick = Callable[[int], None]
"""Takes the number of steps that the phase has made so far."""

FORBIDDEN = -1e9
"""The score of a masked action."""

_WARM_UP = 0.03


class Phase(ABC):
    name: str
    method: str
    """What it does, for a policy's metadata."""
    module: PolicyModule
    next_temperature = 1.0
    """What RL divides the scores that it leaves by, unless told."""
    sampling_temperature: float | None = 1.0
    """That of the policy that it leaves."""
    seen: Bits = np.zeros(0, np.uint64)
    """The fingerprints of words that it passes on from a teacher."""

    def __init__(self, steps: int, rounds: int, stride: int) -> None:
        """Steps come `stride` at a time, so the total is rounded up to a multiple of that."""
        updates = -(-steps // stride)
        rounds = min(rounds, updates)
        self.round_ends = [stride * (updates * (n + 1) // rounds) for n in range(rounds)]
        self.steps, self.stride = self.round_ends[-1], stride

    def rate_share(self, done: int) -> float:
        """The learning rate's share of its peak: a short climb, then a line down to zero."""
        progress = done / self.steps
        return max(min(progress / _WARM_UP, 1 - progress), 0.01)

    @abstractmethod
    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> dict[str, float]:
        """Train from step `start` to step `end`; gives the losses and the like, for the curve.

        It depends on `state()` and `seed` alone.
        """

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Tensors and plain values, which load without running code."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """The state's tensors are on the CPU."""
