"""Guess Who for two players, as a PettingZoo environment."""

from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import Space

from ..arrays import Array, Ints, Masks
from ..core.engine import Options
from ..core.two_players import PLAYERS, TwoPlayerEnv
from .board import Board
from .engine import GuessWhoEngine
from .rules import SEATS

_ONLY_GAME = np.arange(1)


class GuessWhoAECEnv(TwoPlayerEnv[GuessWhoEngine]):
    """Both seats have the observations and actions of GuessWho-v0."""

    metadata = TwoPlayerEnv.metadata | {"name": "guess_who_v0"}
    game_name = "guess-who"
    no_other_side = MappingProxyType({"opponent": None})
    one_player_arguments = ("opponent",)

    def render(self) -> Any:
        """For both players to see: the board of whoever moved last, and no secret."""
        shown = super().render()
        return f"{PLAYERS[self.engine.watched]}\n{shown}" if isinstance(shown, str) else shown

    @property
    def board(self) -> Board:
        """The characters' `names`, the `traits`, and who `has` which."""
        return self.engine.setup.board

    def _spaces(self, seat: int) -> tuple[Space[Any], int]:
        return self.setup.observation_space, self.setup.action_count

    def _deal(self, options: Options) -> int:
        if options.get("first") in PLAYERS:
            options = {**options, "first": SEATS[PLAYERS.index(options["first"])]}
        self.engine.deal(_ONLY_GAME, options)
        self.engine.watched = int(self.engine.state.first_movers[0])
        return self.engine.watched

    def _move(self, seat: int, action: Ints) -> float:
        self.engine.watched = seat
        return float(self.engine.play_seat(seat, action)[0])

    def _observation(self, seat: int) -> Array:
        return np.array(self.engine.state.observations[seat, 0])

    def _mask(self, seat: int) -> Masks:
        mask: Masks = self.engine.state.masks(seat)[0]
        return mask

    def _info(self, seat: int) -> dict[str, Any]:
        sought = self.board.names[self.engine.state.characters[1 - seat, 0]]
        return {"character": sought} if self.engine.over[0] else {}
