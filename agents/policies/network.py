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
    """One an action; the policy takes the highest that is allowed."""
    summary: Tensor
    """Features of the whole position, for a critic."""
    blanks: Tensor = None
    """Letter probabilities for each blank of the batch in turn, where the network has them."""


@dataclass(eq=False)
class Network(ABC, Generic[AnySetup]):
    """An architecture. The weights live in the `Layers` that it is run on."""

    kind: ClassVar[str]

    setup: AnySetup
    width: int
    depth: int
    rows: int = DEFAULT_ROWS
    ignored_columns: int = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ..learning import game_of, learning_of

        vars(self).update(state)
        if "ignored_columns" not in state:  # In a model that release 0.1 saved.
            self.ignored_columns = learning_of(game_of(self.setup)).ignored_columns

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
        inputs = sizes_of(self.setup.observation_space)[: -self.ignored_columns or None] - 1
        return {"offsets": np.append(0, inputs.cumsum())}

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        hidden = {f"hidden{n}": (self.width, self.width) for n in range(1, self.depth)}
        return {
            "input": (int(self.constants()["offsets"][-1]), self.width),
            **hidden,
            "out": (self.width, self.setup.action_count),
        }

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        offsets, weight = layers.weights["offsets"][:-1], layers.weights["input_weight"]
        seen = observations[:, : len(offsets)]
        if weight.shape[1] == len(offsets):
            hidden = layers.linear("input", layers.cast(seen))
        else:  # Looking rows up is quicker than multiplying by zeros.
            hidden = layers.look_up(layers.pad(weight, 1, 0).T, (seen + offsets) * (seen > 0))
            hidden = hidden + layers.cast(layers.weights["input_bias"])
        hidden = layers.relu(hidden)
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        return Outputs(layers.precise(layers.linear("out", hidden)), hidden)


def sizes_of(space: Any) -> Ints:
    """How many values each number of an observation can take."""
    return np.broadcast_to(getattr(space, "nvec", 2), space.shape).astype(np.int64)
