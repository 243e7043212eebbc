"""What a network is, and the flat one that the others are compared with."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ...envs.arrays import Array
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.hangman import observation
from ...envs.hangman.setup import HangmanSetup
from .layers import Layers, Tensor, one_hot

AnySetup = HangmanSetup | GuessWhoSetup
Setup = TypeVar("Setup", bound=AnySetup)


class Outputs(NamedTuple):
    scores: Tensor
    """One an action; the policy takes the highest that is allowed."""
    summary: Tensor
    """`width` features of the whole position, for a critic."""
    blanks: Tensor = None
    """Letter probabilities for each blank of the batch in turn, where the network has them."""


class Network(ABC, Generic[Setup]):
    """An architecture. The weights live in the `Layers` that it is run on."""

    kind: ClassVar[str]

    def __init__(self, setup: Setup, width: int, depth: int) -> None:
        self.setup = setup
        self.width = width
        self.depth = depth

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


class FlatNetwork(Network[AnySetup]):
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
        if isinstance(self.setup, GuessWhoSetup):
            return observations
        symbols = observation.FIRST_LETTER + self.setup.action_count
        # Places past the end stay all zero, or their constant would drown out the word.
        places = one_hot(observation.places(observations), symbols)[..., observation.BLANK :]
        return np.hstack([places.reshape(len(observations), -1), observation.guessed(observations)])
