"""What the deterministic Guess Who players share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.compiled import kernel
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from ..agent import Agent
from .solvers.limits import BOARDS_AT_ONCE, solving_for
from .solvers.sets import distinct_rows


class PureStrategy(Agent[GuessWhoLayout]):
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


class SearchStrategy(PureStrategy):
    """Solves a fixed board when it is made, and a dealt board when it meets it."""

    name: ClassVar[str]

    def __init__(self, setup: GuessWhoLayout) -> None:
        super().__init__(setup)
        if isinstance(setup, GuessWhoSetup):
            with solving_for(self.name):
                self.prefer_on(setup, np.zeros((0, setup.position_size), np.int8))
        else:
            self.games_at_once = BOARDS_AT_ONCE

    @abstractmethod
    def prefer_on(self, board: GuessWhoSetup, observations: Array) -> Ints:
        """As `prefer`, in the fixed game. It solves the board even if there are no rows."""

    def prefer(self, observations: Array) -> Ints:
        if isinstance(self.setup, GuessWhoSetup):
            return self.prefer_on(self.setup, observations)
        actions = np.empty(len(observations), np.int64)
        with solving_for(self.name):
            for board, rows, seen in by_board(self.setup, observations):
                actions[rows] = self.prefer_on(board, seen)
        return actions


def by_board(setup: GuessWhoLayout, seen: Array) -> Iterator[tuple[GuessWhoSetup, Ints, Array]]:
    """Each board's fixed game, the rows that are on it, and their observations in that game."""
    firsts, boards = distinct_rows(seen[:, setup.position_size :])
    for board, first in enumerate(firsts):
        rows = np.flatnonzero(boards == board)
        yield setup.on_board(seen[first]), rows, seen[rows, : setup.position_size]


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


def baseline_kind(setup: GuessWhoLayout, player: object, kinds: Iterable[type]) -> type[Any] | None:
    """Which of `kinds` the player is. A subclass, or one made for another setup, may differ."""
    if getattr(player, "setup", None) != setup:
        return None
    return next((kind for kind in kinds if type(player) is kind), None)
