"""A learned policy as an agent."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...baselines.agent import Agent
from ...envs.arrays import Array, Ints
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError
from .archive import SavedPolicy, read_policy
from .layers import Layers
from .learning import learning_of
from .metadata import fingerprints
from .own_network import OwnNetwork

# The activations of this many games stay in the processor's cache.
_CHUNK = 128
# A network may keep a number for every pair of actions, and then takes fewer games at once.
_MOST_PAIRS = 2**23


class Policy(Agent[Any]):
    """Takes the allowed action that its network scores highest."""

    def __init__(self, setup: Any, saved: SavedPolicy, origin: str = "the policy") -> None:
        super().__init__(setup)
        self.metadata = metadata = saved.metadata
        self.seen = saved.seen
        self._learning = learning_of(find_game(metadata.game))
        self.trained_setup = self._learning.trained_setup(metadata, setup, origin)
        self.network = metadata.network.build(self.trained_setup, self._learning, metadata.code)
        weights = {name: weight.astype(np.float32) for name, weight in saved.weights.items()}
        self._weights: Any
        if isinstance(self.network, OwnNetwork):
            from .torch_modules import OwnModule

            self._weights = OwnModule(self.network).eval()
            shapes = {name: array.shape for name, array in self._weights.arrays().items()}
        else:
            self._weights = Layers(weights | self.network.constants())
            shapes = self.network.weight_shapes()
        if {name: weight.shape for name, weight in weights.items()} != shapes:
            raise GuessGymError(f"{origin} is damaged: its weights do not fit its network")
        if isinstance(self.network, OwnNetwork):
            self._weights.load_arrays(weights)

    def scores(self, observations: Array) -> Any:
        """One an action, for observations of the setup `trained`."""
        if isinstance(self.network, OwnNetwork):
            return self._weights(self._weights.tensor(observations)).numpy(force=True)
        return self.network.forward(self._weights, observations).scores

    def choose(self, observations: Array) -> Ints:
        return self._learning.play(
            self._choose_as_trained, observations, self.trained_setup, self.setup
        )

    def count_seen(self, words: Sequence[str]) -> int:
        """How many of these were among its training words."""
        return int(np.isin(fingerprints(words), self.seen).sum())

    def _choose_as_trained(self, observations: Array) -> Ints:
        seen = np.ascontiguousarray(observations)
        rows = seen.view(f"V{seen.shape[1] * seen.itemsize}").ravel()
        _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
        actions = np.empty(len(firsts), np.int64)
        size = int(np.clip(_MOST_PAIRS // self.trained_setup.action_count**2, 1, _CHUNK))
        for start in range(0, len(firsts), size):
            chunk = seen[firsts[start : start + size]]
            scores, allowed = self.scores(chunk), self.trained_setup.allowed(chunk)
            actions[start : start + size] = np.where(allowed, scores, -np.inf).argmax(axis=1)
        return actions[copies]


def load_policy(source: str | os.PathLike[str], setup: Any, game: str) -> Policy:
    """`source` is a path, or the name of a policy that ships for `game`."""
    return Policy(setup, read_source(source, game), str(source))


def read_source(source: str | os.PathLike[str], game: str) -> SavedPolicy:
    shipped = find_game(game).policies.get(source) if isinstance(source, str) else None
    return read_policy(Path(shipped or source))
