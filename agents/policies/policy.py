"""A learned policy as an agent."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.arrays import Array, Bools, Floats, Ints
from ...envs.core.agent import Agent, in_proportion
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError
from .archive import SavedPolicy, read_policy
from .layers import Layers
from .learning import Weigh, learning_of
from .metadata import fingerprints
from .network import Network
from .own_network import OwnNetwork

# The activations of this many games stay in the processor's cache.
_CHUNK = 128
# A network may keep a number for every pair of actions, and then takes fewer games at once.
_MOST_PAIRS = 2**23


class Policy(Agent[Any]):
    """Takes the allowed action that its network scores highest, or samples by the scores."""

    def __init__(
        self, setup: Any, saved: SavedPolicy, origin: str = "the policy", seed: int | None = None
    ) -> None:
        super().__init__(setup, seed)
        self.metadata = metadata = saved.metadata
        self.seen = saved.seen
        self.sampled = metadata.sampled
        self._learning = learning_of(find_game(metadata.game))
        self.trained_setup = self._learning.trained_setup(metadata, setup, origin)
        self.network = metadata.network.build(self.trained_setup, self._learning, metadata.code)
        self.sees_only_counts = self.network.sees_only_counts
        self._weights = _loaded(self.network, saved.weights, origin)

    def scores(self, observations: Array) -> Any:
        """One an action, for observations of the setup `trained`."""
        if isinstance(self.network, OwnNetwork):
            return self._weights(self._weights.tensor(observations)).numpy(force=True)
        return self.network.forward(self._weights, observations).scores

    def choose(self, observations: Array) -> Ints:
        actions: Ints = self._play(self._likeliest, observations).argmax(axis=1)
        return actions

    def chances(self, observations: Array) -> Floats:
        weigh: Weigh = self._likeliest
        if (temperature := self.metadata.sampling_temperature) is not None:
            weigh = partial(self._exponentials, temperature)
        return in_proportion(self._play(weigh, observations))

    def count_seen(self, words: Sequence[str]) -> int:
        """How many of these were among its training words."""
        return int(np.isin(fingerprints(words), self.seen).sum())

    def _play(self, weigh: Weigh, observations: Array) -> Array:
        return self._learning.play(weigh, observations, self.trained_setup, self.setup)

    def _likeliest(self, observations: Array) -> Bools:
        scores = self._allowed_scores(observations)
        flags: Bools = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
        return flags

    def _exponentials(self, temperature: float, observations: Array) -> Floats:
        scores = self._allowed_scores(observations).astype(np.float64)
        # `initial` keeps the highest finite in a row where nothing is allowed.
        scores -= scores.max(axis=1, keepdims=True, initial=np.finfo(np.float32).min)
        powers: Floats = np.exp(scores / temperature)
        return powers

    def _allowed_scores(self, observations: Array) -> Array:
        """Minus infinity for a masked action. Equal observations are scored once."""
        setup, seen = self.trained_setup, np.ascontiguousarray(observations)
        rows = seen.view(f"V{seen.shape[1] * seen.itemsize}").ravel()
        _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
        scores = np.empty((len(firsts), setup.action_count), np.float32)
        size = int(np.clip(_MOST_PAIRS // setup.action_count**2, 1, _CHUNK))
        for start in range(0, len(firsts), size):
            span = slice(start, start + size)
            chunk = seen[firsts[span]]
            scores[span] = np.where(setup.allowed(chunk), self.scores(chunk), -np.inf)
        return scores[copies]


def _loaded(network: Network[Any] | OwnNetwork, saved: Mapping[str, Array], origin: str) -> Any:
    """What the network runs on: NumPy's layers, or the user's torch module."""
    weights = {name: weight.astype(np.float32) for name, weight in saved.items()}

    def require_shapes(shapes: Mapping[str, tuple[int, ...]]) -> None:
        if {name: weight.shape for name, weight in weights.items()} != shapes:
            raise GuessGymError(f"{origin} is damaged: its weights do not fit its network")

    if not isinstance(network, OwnNetwork):
        require_shapes(network.weight_shapes())
        return Layers(weights | network.constants())
    from .torch_modules import OwnModule

    module = OwnModule(network).eval()
    require_shapes({name: array.shape for name, array in module.arrays().items()})
    module.load_arrays(weights)
    return module


def load_policy(
    source: str | os.PathLike[str], setup: Any, game: str, seed: int | None = None
) -> Policy:
    """`source` is a path, or the name of a policy that ships for `game`."""
    return Policy(setup, read_source(source, game), str(source), seed)


def read_source(source: str | os.PathLike[str], game: str) -> SavedPolicy:
    shipped = find_game(game).policies.get(source) if isinstance(source, str) else None
    return read_policy(Path(shipped or source))
