"""What a network is, and the flat one that the others are compared with."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, NamedTuple

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.engine import AnySetup
from .layers import Layers, Tensor


class Outputs(NamedTuple):
    scores: Tensor
    """One an action; the policy takes the highest that is allowed."""
    summary: Tensor
    """`width` features of the whole position, for a critic."""
    blanks: Tensor = None
    """Letter probabilities for each blank of the batch in turn, where the network has them."""


class Network(ABC, Generic[AnySetup]):
    """An architecture. The weights live in the `Layers` that it is run on."""

    kind: ClassVar[str]

    def __init__(self, setup: AnySetup, width: int, depth: int, ignored_columns: int) -> None:
        self.setup = setup
        self.width = width
        self.depth = depth
        self.ignored_columns = ignored_columns

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ..learning import game_of, learning_of

        vars(self).update(state)
        if "ignored_columns" not in state:  # In a model that release 0.2 saved.
            self.ignored_columns = learning_of(game_of(self.setup)).ignored_columns

    @abstractmethod
    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        """Each layer's inputs and outputs. One whose name ends in "out" starts near zero."""

    @abstractmethod
    def forward(self, layers: Layers, observations: Array) -> Outputs: ...

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in self.layer_sizes().items():
            shapes |= {f"{name}_weight": (outputs, inputs), f"{name}_bias": (outputs,)}
        return shapes


class FlatNetwork(Network[Any]):
    """A multilayer perceptron over the one-hot observation, blind to the game's structure."""

    kind = "mlp"

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        inputs = self._inputs(np.zeros((1, *self.setup.observation_space.shape), np.int64)).shape[1]
        hidden = {f"hidden{n}": (self.width, self.width) for n in range(1, self.depth)}
        return {
            "input": (inputs, self.width),
            **hidden,
            "out": (self.width, self.setup.action_count),
        }

    def forward(self, layers: Layers, observations: Array) -> Outputs:
        hidden = layers.relu(layers.linear("input", layers.constant(self._inputs(observations))))
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        return Outputs(layers.precise(layers.linear("out", hidden)), hidden)

    def _inputs(self, observations: Array) -> Array:
        """A zero has no input of its own, or the constant of empty places would drown the rest."""
        sizes = sizes_of(self.setup.observation_space)[: -self.ignored_columns or None]
        values = np.concatenate([np.arange(1, size) for size in sizes])
        return np.asarray(observations[:, np.repeat(np.arange(len(sizes)), sizes - 1)] == values)


def sizes_of(space: Any) -> Ints:
    """How many values each number of an observation can take."""
    return np.broadcast_to(getattr(space, "nvec", 2), space.shape).astype(np.int64)
