"""Guess Who for two players, as a PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import Space

from ..arrays import Array, Ints, Masks
from ..games import Options
from ..two_players import PLAYERS, TwoPlayerEnv
from .board import Board
from .games import GuessWhoGames
from .rules import AGENT, UNDECIDED
from .table import SEATS
from .view import GuessWhoView

_ONLY_GAME = np.arange(1)


class _WatchedGames(GuessWhoGames):
    """Drawn for both players to see: the board of whoever moved last, and no secret."""

    watched = AGENT

    def view(self, game: int) -> GuessWhoView:
        return self.table.view(self.watched, game, bool(self.over[game]), solitaire=True)

    def text(self, game: int) -> str:
        return f"{PLAYERS[self.watched]}\n{super().text(game)}"


class GuessWhoAECEnv(TwoPlayerEnv[_WatchedGames]):
    """Both seats have the observations and actions of GuessWho-v0."""

    metadata = TwoPlayerEnv.metadata | {"name": "guess_who_v0"}
    games_class = _WatchedGames
    one_player_arguments = ("opponent",)

    @property
    def board(self) -> Board:
        return self.games.setup.board

    def _spaces(self, seat: int) -> tuple[Space[Any], int]:
        return self.setup.observation_space, self.setup.action_count

    def _deal(self, options: Options) -> int:
        if options.get("first") in PLAYERS:
            options = {**options, "first": SEATS[PLAYERS.index(options["first"])]}
        self.games.deal(_ONLY_GAME, options)
        self.games.watched = int(self.games.table.first_movers[0])
        self._moves = 0
        return self.games.watched

    def _move(self, seat: int, action: Ints) -> float:
        games = self.games
        games.table.move(seat, _ONLY_GAME, action)
        games.watched = seat
        self._moves += 1
        winner = games.table.winners[0]
        games.terminated[0] = winner != UNDECIDED
        games.truncated[0] = winner == UNDECIDED and self._moves >= 2 * self.setup.turn_limit
        games.won[0] = winner == AGENT
        return 0.0 if winner == UNDECIDED else 1.0 if winner == AGENT else -1.0

    def _observation(self, seat: int) -> Array:
        return np.array(self.games.table.sheets[seat, 0])

    def _mask(self, seat: int) -> Masks:
        mask: Masks = self.games.table.masks(seat)[0]
        return mask

    def _info(self, seat: int) -> dict[str, Any]:
        sought = self.board.names[self.games.table.characters[1 - seat, 0]]
        return {"character": sought} if self.games.over[0] else {}
