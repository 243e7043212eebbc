"""What a network is, and the flat one that the others are compared with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.engine import AnySetup
from .layers import Layers, Tensor

DEFAULT_ROWS = 2**16


class Outputs(NamedTuple):
    scores: Tensor
    """One an action; the policy takes the highest that is allowed, or samples by them."""
    summary: Tensor
    """Features of the whole position, for a critic."""
    blanks: Tensor = None
    """Letter probabilities for each blank of the batch in turn, where the network has them."""
    summary_suffices: bool = False
    """Whether a critic should see the summary alone, without the observation."""


@dataclass(eq=False)
class Network(ABC, Generic[AnySetup]):
    """An architecture. The weights live in the `Layers` that it is run on."""

    kind: ClassVar[str]
    sees_only_counts: ClassVar[bool] = False
    """Whether it ignores its own secret, and sees of its rival only how many candidates it has."""

    setup: AnySetup
    width: int
    depth: int
    rows: int = DEFAULT_ROWS
    ignored_columns: int = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Models that release 0.1 saved do not say that they ignore Hangman's lives."""
        self.ignored_columns = int(hasattr(state["setup"], "alphabet"))
        vars(self).update(state)

    @abstractmethod
    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        """Each layer's inputs and outputs. One whose name ends in "out" starts near zero."""

    @abstractmethod
    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        """`observations` holds whole numbers, a row a game."""

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """A weight whose name ends in "table" starts near zero."""
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in self.layer_sizes().items():
            shapes |= {f"{name}_weight": (outputs, inputs), f"{name}_bias": (outputs,)}
        return shapes

    def constants(self) -> dict[str, Array]:
        """Arrays that `forward` finds beside the weights, and so on their device."""
        return {}

    def rounded(self, weights: Mapping[str, Array]) -> Mapping[str, Array]:
        """The weights as a file holds them."""
        return weights


class FlatNetwork(Network[Any]):
    """A multilayer perceptron over the one-hot observation, blind to the game's structure.

    A zero has no input of its own, or the constant of empty places would drown out the rest.
    """

    kind = "mlp"

    def constants(self) -> dict[str, Array]:
        """Where each number's inputs start, but for the flags at the end."""
        inputs = self._inputs()
        wide = inputs[: np.flatnonzero(inputs != 1).max(initial=-1) + 1]
        return {"offsets": (wide.cumsum() - wide).astype(np.int32)}

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        hidden = {f"hidden{n}": (self.width, self.width) for n in range(1, self.depth)}
        return {
            "input": (int(self._inputs().sum()), self.width),
            **hidden,
            "out": (self.width, self.setup.action_count),
        }

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        offsets, weight = layers.weights["offsets"], layers.weights["input_weight"]
        seen = observations[:, : len(offsets)]
        flags = layers.cast(observations[:, len(offsets) : -self.ignored_columns or None])
        split = weight.shape[1] - flags.shape[1]
        hidden = flags @ layers.cast(weight[:, split:]).T
        hidden += layers.cast(layers.weights["input_bias"])
        if split:  # Looking rows up is quicker than multiplying by zeros.
            rows = layers.as_int64(seen.clip(max=1) * offsets + seen)
            hidden += layers.look_up(layers.pad(weight[:, :split], 1, 0).T, rows)
        hidden = layers.relu(hidden)
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        return Outputs(layers.as_float32(layers.linear("out", hidden)), hidden)

    def _inputs(self) -> Ints:
        return sizes_of(self.setup.observation_space)[: -self.ignored_columns or None] - 1


def sizes_of(space: Any) -> Ints:
    """How many values each number of an observation can take."""
    return np.broadcast_to(getattr(space, "nvec", 2), space.shape).astype(np.int64)
