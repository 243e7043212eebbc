"""What the deterministic Guess Who players share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from ..agent import Agent
from .kernels import settle

Kind = TypeVar("Kind")


class Player(Agent[GuessWhoSetup]):
    """Names a character once sure, and has a legal action even where the game is over."""

    @abstractmethod
    def prefer(self, observations: Array) -> Ints:
        """The strategy's action; any question where fewer than two characters stand."""

    def choose(self, observations: Array) -> Ints:
        actions = self.prefer(observations)
        settle(observations, len(self.setup.board), self.setup.official, actions)
        return actions


def best_actions(setup: GuessWhoSetup, standing: Array, asking: Array, naming: Array) -> Ints:
    """The first question worth the most, unless naming someone is allowed and worth more."""
    questions: Ints = asking.argmax(axis=1)
    if not setup.official:
        return questions
    names = setup.question_count + standing.argmax(axis=1)
    return np.where(naming > asking.max(axis=1), names, questions)


def baseline_kind(
    setup: GuessWhoSetup, player: object, kinds: Iterable[type[Kind]]
) -> type[Kind] | None:
    """Which of `kinds` the player is. A subclass, or one made for another setup, may differ."""
    if getattr(player, "setup", None) != setup:
        return None
    return next((kind for kind in kinds if type(player) is kind), None)
