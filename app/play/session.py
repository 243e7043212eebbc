"""One game in progress, with a person's allowances: a slip is refused instead of punished."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, Generic

import numpy as np

from ...agents.lookup import build_agent
from ...envs.arrays import Array, Ints
from ...envs.core.engine import Options, checked_actions
from ...envs.core.env import AnyEngine
from ...envs.core.players import Actor, Player
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError

ONLY_GAME = np.arange(1)


class Session(ABC, Generic[AnyEngine]):
    default_agent: str
    """One that plays well on any list or board."""

    def __init__(self, game: GameSpec, games: AnyEngine, seed: int | None) -> None:
        self.game = game
        self.engine = games
        games.streams.seed(seed, ONLY_GAME)
        # Apart from the game's own stream, so that asking for a hint changes nothing.
        self._generator = np.random.default_rng(seed)

    @property
    def over(self) -> bool:
        return bool(self.engine.over[0])

    @property
    def won(self) -> bool:
        return bool(self.engine.won[0])

    @abstractmethod
    def start(self, options: Options | None = None) -> None:
        """Deal, with the options that the environment's `reset` takes."""

    @abstractmethod
    def label(self, action: int) -> str: ...

    @abstractmethod
    def action_for(self, text: str) -> int:
        """The action that a person means by this text."""

    @abstractmethod
    def verdict(self) -> str:
        """How the finished game ended, secret included."""

    @abstractmethod
    def _play(self, actions: Ints) -> None: ...

    def move(self, action: int) -> None:
        self._require_unfinished()
        actions = checked_actions(action, 1, self.engine.setup.action_count)
        if not self.engine.masks()[0, action]:
            raise GuessGymError(f"“{self.label(action)}” has been tried already")
        self._play(actions)

    def seat(self, agent: str) -> Actor:
        """Raises where the agent is unknown, or refuses this list or board."""
        return _seat(agent, self.game, self.engine.setup, getattr(self.engine, "opponent", None))

    def hint(self, agent: str) -> int:
        self._require_unfinished()
        return self.choice(agent, self.engine.observations())

    def choice(self, agent: str, observations: Array) -> int:
        return int(self.seat(agent).act(observations, lambda: self._generator.random(1))[0])

    def _require_unfinished(self) -> None:
        if self.over:
            raise GuessGymError("the game is over")


@lru_cache(maxsize=8)
def _seat(agent: str, game: GameSpec, setup: Any, opponent: Player | None) -> Actor:
    return Actor(build_agent(agent, game, setup, other_side={"opponent": opponent}), setup, "agent")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
