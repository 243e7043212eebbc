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
from ..learning import learning_of
from .archive import SavedPolicy, read_policy
from .layers import Layers
from .metadata import fingerprints

# The activations of this many games stay in the processor's cache.
_CHUNK = 128


class Policy(Agent[Any]):
    """Takes the allowed action that its network scores highest."""

    def __init__(self, setup: Any, saved: SavedPolicy, origin: str = "the policy") -> None:
        super().__init__(setup)
        self.metadata = saved.metadata
        self._seen = saved.seen
        self._learning = learning_of(find_game(saved.metadata.game))
        self.home = self._learning.home(saved.metadata, setup, origin)
        self._network = saved.metadata.network.build(self.home, self._learning)
        if {name: w.shape for name, w in saved.weights.items()} != self._network.weight_shapes():
            raise GuessGymError(f"{origin} is damaged: its weights do not fit its network")
        self._layers = Layers({name: w.astype(np.float32) for name, w in saved.weights.items()})

    def choose(self, observations: Array) -> Ints:
        return self._learning.play(self._choose_at_home, observations, self.home, self.setup)

    def count_seen(self, words: Sequence[str]) -> int:
        """How many of these were among its training words."""
        return int(np.isin(fingerprints(words), self._seen).sum())

    def _choose_at_home(self, observations: Array) -> Ints:
        seen = np.ascontiguousarray(observations)
        rows = seen.view(f"V{seen.shape[1] * seen.itemsize}").ravel()
        _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
        actions = np.empty(len(firsts), np.int64)
        for start in range(0, len(firsts), _CHUNK):
            chunk = seen[firsts[start : start + _CHUNK]]
            scores = self._network.forward(self._layers, chunk).scores
            allowed = self.home.allowed(chunk)
            actions[start : start + _CHUNK] = np.where(allowed, scores, -np.inf).argmax(axis=1)
        return actions[copies]


def load_policy(source: str | os.PathLike[str], setup: Any, game: str) -> Policy:
    """`source` is a path, or the name of a policy that ships for `game`."""
    return Policy(setup, read_source(source, game), str(source))


def read_source(source: str | os.PathLike[str], game: str) -> SavedPolicy:
    shipped = find_game(game).policies.get(source) if isinstance(source, str) else None
    return read_policy(Path(shipped or source))
