"""What the single and the vector environment share."""

from typing import Any, Generic, TypeVar

from gymnasium.error import ResetNeeded

from .arrays import Bools
from .display import Display
from .games import Games, Options

AnyGames = TypeVar("AnyGames", bound=Games[Any])


class Shell(Generic[AnyGames]):
    games_class: type[AnyGames]
    games: AnyGames
    render_mode: str | None

    def _open(self, count: int, render_mode: str | None, arguments: Options) -> None:
        self._display = Display(render_mode)
        self._dealt = False
        self.render_mode = render_mode
        self.games = self.games_class.from_arguments(count, arguments)

    @property
    def setup(self) -> Any:
        """What the players know before a game starts; agents are built from it."""
        return self.games.setup

    def _require_reset(self) -> None:
        if not self._dealt:
            raise ResetNeeded("call reset() first")

    def _allowed(self) -> Bools:
        return self.games.masks().view(bool)

    def _show_if_human(self) -> None:
        if self.render_mode == "human":
            self._display.render(self.games, 0)
