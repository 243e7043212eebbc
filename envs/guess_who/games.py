"""A batch of Guess Who games against an opponent, or alone."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..games import Games, Options
from ..players import Player, Seat
from .board_sources import BoardSource
from .rules import AGENT, OPPONENT, UNDECIDED, score_turn
from .setup import GuessWhoSetup, guess_who_setup
from .table import Table
from .view import GuessWhoView

if TYPE_CHECKING:
    from PIL.Image import Image


class GuessWhoGames(Games[GuessWhoSetup]):
    def __init__(
        self,
        count: int,
        *,
        board: BoardSource = "classic",
        opponent: Player | None = None,
        rules: str = "narrow",
        name_questions: bool = False,
    ) -> None:
        super().__init__(count, guess_who_setup(board, rules, name_questions))
        self.table = Table(count, self.setup)
        self.opponent = opponent
        self._turns = np.zeros(count, np.int64)
        self._questions = np.zeros(count, np.int64)

    @property
    def opponent(self) -> Player | None:
        return None if self._seat is None else self._seat.player

    @opponent.setter
    def opponent(self, player: Player | None) -> None:
        self._seat = None if player is None else Seat(player, self.setup, "opponent")

    def deal(self, games: Ints, options: Options | None = None) -> None:
        self.table.deal(games, self.chance, options)
        self._turns[games] = self._questions[games] = 0
        self.terminated[games] = self.truncated[games] = self.won[games] = False
        # A reset cannot end a game. If this move decides it, the next step says so.
        self._let_opponent_move(games[self.table.first_movers[games] == OPPONENT])

    def play(self, actions: Ints) -> Floats:
        moving = self._to_move()
        games = moving.nonzero()[0]
        self.table.move(AGENT, games, actions[games])
        return self._end_turn(games, moving & (actions < self.setup.question_count))

    def pass_turn(self) -> Floats:
        moving = self._to_move()
        return self._end_turn(moving.nonzero()[0], moving)

    def observations(self) -> Array:
        return np.array(self.table.sheets[AGENT])

    def masks(self) -> Masks:
        return self.table.masks(AGENT)

    def scores(self) -> dict[str, Ints]:
        return {"questions": self._questions.copy()}

    def secrets(self, game: int) -> dict[str, Any]:
        return {"character": self.setup.board.names[self.table.characters[OPPONENT, game]]}

    def view(self, game: int) -> GuessWhoView:
        return self.table.view(AGENT, game, bool(self.over[game]), solitaire=self._seat is None)

    def text(self, game: int) -> str:
        return self.view(game).text()

    def picture(self, game: int) -> "Image":
        from .picture import draw_board

        return draw_board(self.view(game))

    def _to_move(self) -> Bools:
        return np.asarray((self.table.winners == UNDECIDED) & ~self.truncated)

    def _end_turn(self, moved: Ints, asking: Bools) -> Floats:
        """Let the opponent reply in the games where the agent moved, and score all of them."""
        self._let_opponent_move(moved[self.table.undecided(moved)])
        rewards = np.empty(self.count)
        winners, limit, solitaire = self.table.winners, self.setup.turn_limit, self._seat is None
        progress = self._turns, self._questions, self.terminated, self.truncated, self.won
        score_turn(asking, winners, limit, solitaire, *progress, rewards)
        return rewards

    def _let_opponent_move(self, games: Ints) -> None:
        if self._seat is not None and len(games):
            seen = self.table.sheets[OPPONENT].take(games, axis=0)
            actions = self._seat.moves(seen, lambda: self.chance.luck(games))
            self.table.move(OPPONENT, games, actions)
