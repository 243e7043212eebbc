"""The players of Guess Who where each game has a board of its own."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor, Player
from ...envs.guess_who.setup import BoardsSetup, GuessWhoSetup
from ..agent import Agent, Uniform
from .best_response import BestResponse
from .equilibrium import Equilibrium
from .optimal import Optimal
from .simple import Greedy, Naive
from .solvers.matches import no_draws
from .solvers.rollouts import RolloutPlayer
from .solvers.sets import distinct_rows

BOARDS_AT_ONCE = 16
"""So few that their solutions are all still kept at the next turn."""


def by_board(
    setup: BoardsSetup, observations: Array
) -> Iterator[tuple[GuessWhoSetup, Ints, Array]]:
    """Each board's fixed game, the rows that are on it, and their observations in that game."""
    _, boards = distinct_rows(observations[:, setup.position_size :])
    for board in range(boards.max(initial=-1) + 1):
        rows = np.flatnonzero(boards == board)
        yield setup.on_board(observations[rows[0]]), rows, observations[rows, : setup.position_size]


class BoardByBoard(Agent[BoardsSetup]):
    """Plays as a player that was made for the board in hand."""

    kind: ClassVar[type[Agent[Any]]]
    games_at_once = BOARDS_AT_ONCE

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.kind.__doc__

    def on(self, board: GuessWhoSetup) -> Agent[Any]:
        return self.kind(board)

    def choose(self, observations: Array) -> Ints:
        actions = np.empty(len(observations), np.int64)
        for board, rows, seen in by_board(self.setup, observations):
            actions[rows] = self.on(board).choose(seen)
        return actions


class BoardsOptimal(BoardByBoard):
    kind = Optimal


class BoardsEquilibrium(BoardByBoard):
    kind = Equilibrium


class BoardsBestResponse(BoardByBoard):
    kind = BestResponse

    def __init__(self, setup: BoardsSetup, opponent: Player | None = None) -> None:
        super().__init__(setup)
        self.opponent = opponent

    def on(self, board: GuessWhoSetup) -> Agent[Any]:
        opponent = player_on(board, self.opponent)
        if isinstance(opponent, _ShownTheBoard):  # A book for each board would take seconds.
            return RolloutPlayer(board, Actor(opponent, board, "opponent"))
        return BestResponse(board, opponent)


def player_on(board: GuessWhoSetup, player: Any) -> Any:
    """A player of this game as one of the fixed game, which solvers know if it is a baseline."""
    if type(player) in (Uniform, Naive, Greedy):
        return type(player)(board)
    if type(player) in AGENTS.values():
        return player.on(board)
    return None if player is None else _ShownTheBoard(board, player)


class _ShownTheBoard(Agent[GuessWhoSetup]):
    def __init__(self, setup: GuessWhoSetup, player: Player) -> None:
        super().__init__(setup)
        own = BoardsSetup(setup.character_count, setup.question_count, setup.rules)
        self._actor = Actor(player, own, "opponent")

    def choose(self, observations: Array) -> Ints:
        traits = np.tile(self.setup.answers.ravel(), (len(observations), 1))
        return self._actor.act(np.hstack([observations, traits]), no_draws)


AGENTS: dict[str, type[Agent[Any]]] = {
    "naive": Naive,
    "greedy": Greedy,
    "optimal": BoardsOptimal,
    "equilibrium": BoardsEquilibrium,
    "best-response": BoardsBestResponse,
}
