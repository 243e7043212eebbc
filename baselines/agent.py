"""What every agent of ours is: a function from a batch of observations to a batch of actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from ..envs.arrays import Array, Bools, Floats, Ints, as_array
from ..envs.core.engine import AnySetup
from ..envs.errors import GuessGymError

__all__ = ["Agent", "RandomAgent"]


class Agent(ABC, Generic[AnySetup]):
    """Carries no state between turns, so one agent plays any number of games at once."""

    def __init__(self, setup: AnySetup) -> None:
        self.setup = setup
        self.observation_space = setup.observation_space

    @abstractmethod
    def choose(self, observations: Array) -> Ints:
        """An action for each row of a writable, C-ordered batch in the space's dtype."""

    def predict(
        self,
        observation: ArrayLike | Mapping[str, ArrayLike],
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Ints, None]:
        """stable-baselines3's `predict`. Masks follow from observations, so none are needed."""
        batch, shape = checked_observations(observation, self.observation_space, "this agent")
        return self.choose(batch).reshape(shape), None


def checked_observations(observation: Any, space: Any, whose: str) -> tuple[Array, tuple[int, ...]]:
    """One or a batch, as the batch that `choose` takes; and the shape of an answer to each."""
    if isinstance(observation, Mapping):  # PettingZoo's form, or RLlib's.
        observation = observation.get("observation", observation.get("observations", ()))
    given = as_array("the observation", observation)
    if given.ndim not in (1, 2) or given.shape[-1:] != space.shape:
        raise GuessGymError(
            f"{whose} takes observations of shape {space.shape}, or a batch of them, "
            f"not {given.shape}; was it made for another environment?"
        )
    # Kernels index with these values and check no bounds.
    if not ((given >= 0) & (given < getattr(space, "nvec", 2))).all():
        raise GuessGymError("the observation has values outside the observation space")
    return np.array(given, dtype=space.dtype, order="C", ndmin=2), given.shape[:-1]


class RandomAgent(Agent[AnySetup]):
    """Picks uniformly among some actions, whatever `deterministic` says."""

    def __init__(self, setup: AnySetup, seed: int | None = None) -> None:
        super().__init__(setup)
        self._generator = np.random.default_rng(seed)

    @abstractmethod
    def options(self, observations: Array) -> Bools:
        """For each row, the actions to pick among."""

    def choose(self, observations: Array) -> Ints:
        return self.choose_by_draws(observations, self._generator.random(len(observations)))

    def choose_by_draws(self, observations: Array, draws: Floats) -> Ints:
        """Choose by a number in [0, 1) a row, so that a game's seed can drive its opponent."""
        running = self.options(observations).cumsum(axis=1)
        picks = (draws * running[:, -1]).astype(np.int64)
        actions: Ints = (running > picks[:, None]).argmax(axis=1)
        return actions


class Uniform(RandomAgent[AnySetup]):
    """Any allowed action, all as likely."""

    def options(self, observations: Array) -> Bools:
        return self.setup.allowed(observations)
