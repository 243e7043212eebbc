"""The Gymnasium environments of Guess Who. The opponent is an object, or None for solitaire."""

from ..players import Player
from ..single import GameEnv
from ..vector import GameVectorEnv
from .board import Board
from .games import GuessWhoGames


class _Facts:
    games: GuessWhoGames

    @property
    def board(self) -> Board:
        return self.games.setup.board

    @property
    def action_labels(self) -> tuple[str, ...]:
        return self.games.setup.action_labels

    @property
    def opponent(self) -> Player | None:
        return self.games.opponent

    @opponent.setter
    def opponent(self, player: Player | None) -> None:
        self.games.opponent = player


class GuessWhoEnv(GameEnv[GuessWhoGames], _Facts):
    games_class = GuessWhoGames


class GuessWhoVectorEnv(GameVectorEnv[GuessWhoGames], _Facts):
    games_class = GuessWhoGames
