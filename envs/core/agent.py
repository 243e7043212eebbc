"""What every agent of ours is: a function from a batch of observations to a batch of actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Generic

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Floats, Ints
from .engine import AnySetup, checked_observations

Observations = ArrayLike | Mapping[str, ArrayLike]


class Agent(ABC, Generic[AnySetup]):
    """Carries no state between turns, so one agent plays any number of games at once."""

    sampled = False
    """Whether it is meant to play by its chances, and so does unless it is told otherwise."""
    games_at_once: int | None = None
    """The most drawn games that a batch should hold, for one that solves each game's board."""
    revision: ClassVar[int] = 1
    """Raise it when the player's moves change: an unfinished run then plays its cells again."""
    _seed: int | None = None

    def __init__(self, setup: AnySetup, seed: int | None = None) -> None:
        self.setup = setup
        self.observation_space = setup.observation_space
        self._seed = seed

    @abstractmethod
    def choose(self, observations: Array) -> Ints:
        """An action for each row of a writable, C-ordered batch in the space's dtype."""

    def chances(self, observations: Array) -> Floats:
        """Each action's chance, for each row of such a batch."""
        return certainly(self.choose(observations), self.setup.action_count)

    def predict(
        self,
        observation: Observations,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool | None = None,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Ints, None]:
        """stable-baselines3's `predict`. Masks follow from observations, so none are needed."""
        batch, shape = checked_observations(observation, self.observation_space, "this agent")
        samples = self.sampled if deterministic is None else not deterministic
        actions = self._draw(batch) if samples and has_chances(self) else self.choose(batch)
        return actions.reshape(shape), None

    def probabilities(self, observations: Observations) -> Floats:
        """Each action's chance, for one observation or a batch."""
        batch, shape = checked_observations(observations, self.observation_space, "this agent")
        return self.chances(batch).reshape(*shape, self.setup.action_count)

    def _draw(self, observations: Array) -> Ints:
        draws = self._generator.random(len(observations))
        return draw_actions(self.probabilities(observations), draws)

    @cached_property
    def _generator(self) -> np.random.Generator:
        """For `predict` alone. In our own games an agent draws from each game's stream."""
        return np.random.default_rng(self._seed)


class RandomAgent(Agent[AnySetup]):
    """Picks at random among its options, whatever `deterministic` says."""

    sampled = True

    def options(self, observations: Array) -> Array:
        """For each row, the actions to pick among: as a mask, or as weights."""
        return self.setup.allowed(observations)

    def chances(self, observations: Array) -> Floats:
        """Its options, in proportion."""
        return in_proportion(self.options(observations))

    def choose(self, observations: Array) -> Ints:
        """A draw by its chances."""
        return self._draw(observations)


def has_chances(agent: Agent[Any]) -> bool:
    """Whether it states chances of its own, which no later `choose` has overruled."""
    stated = min(depth_of(agent, "chances"), depth_of(agent, "probabilities"))
    return stated <= depth_of(agent, "choose")


def depth_of(player: object, method: str) -> int:
    """How far up the player's ancestry a method is defined. One from `__getattr__` is furthest.

    A method that overrides another says how the player answers, so the nearer one counts.
    """
    owners = [player, *type(player).__mro__]
    found = (
        depth for depth, owner in enumerate(owners) if method in getattr(owner, "__dict__", ())
    )
    return next(found, len(owners))


def certainly(actions: Ints, action_count: int) -> Floats:
    """The chances of a player that takes these actions."""
    chances = np.zeros((len(actions), action_count))
    chances[np.arange(len(actions)), actions] = 1
    return chances


def in_proportion(weights: Array) -> Floats:
    """Rows that sum to 1. A row of zeros, where every action is masked, takes the first action."""
    chances = weights.astype(np.float64)
    totals = chances.sum(axis=1)
    stuck = totals == 0
    chances[stuck, 0] = totals[stuck] = 1
    chances /= totals[:, None]
    return chances


def draw_actions(weights: Array, draws: Floats) -> Ints:
    """An action a row, in proportion to its weight, decided by a number in [0, 1)."""
    running = weights.cumsum(axis=1)
    targets = draws * running[:, -1]
    actions: Ints = (running > targets[:, None]).argmax(axis=1)
    return actions
