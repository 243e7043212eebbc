"""What the deterministic Guess Who players share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.compiled import kernel
from ...envs.guess_who.setup import GuessWhoSetup
from ..agent import Agent

Kind = TypeVar("Kind")


class PureStrategy(Agent[GuessWhoSetup]):
    """Names a character once sure, and has a legal action even where the game is over."""

    @abstractmethod
    def prefer(self, observations: Array) -> Ints:
        """The strategy's action; any question where fewer than two characters stand."""

    def choose(self, observations: Array) -> Ints:
        return self.settle(observations, self.prefer(observations))

    def settle(self, observations: Array, actions: Ints) -> Ints:
        setup = self.setup
        _settle(observations, setup.character_count, setup.question_count, setup.official, actions)
        return actions


@kernel
def _settle(
    observations: Array, characters: int, questions: int, official: bool, actions: Ints
) -> None:
    """Name the last character standing, and replace a question already asked with an open one."""
    asked = 3 * characters
    for game in range(len(observations)):
        action = actions[game]
        if action < questions and observations[game, asked + action]:
            action = 0
            while action < questions and observations[game, asked + action]:
                action += 1
        if official:
            standing = someone = 0
            for character in range(characters):
                standing += observations[game, character]
                someone = max(someone, character * observations[game, character])
            if standing == 1 or (action == questions and actions[game] < questions):
                action = questions + someone
        elif action == questions:  # Every action is masked.
            action = 0
        actions[game] = action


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
