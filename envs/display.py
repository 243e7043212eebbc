"""The three render modes."""

from typing import Any

import numpy as np

from .arrays import Array
from .errors import one_of
from .games import Games

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}


class Display:
    def __init__(self, mode: str | None) -> None:
        if mode is not None:
            one_of("render_mode", mode, RENDER_METADATA["render_modes"])
        self.mode = mode
        self._window: Any = None

    def render(self, games: Games[Any], game: int) -> str | Array | None:
        if self.mode == "ansi":
            return games.text(game)
        if self.mode == "rgb_array":
            return np.array(games.picture(game))
        if self.mode == "human":
            self._show(games, game)
        return None

    def _show(self, games: Games[Any], game: int) -> None:
        """A window where there is a screen, and text where there is none."""
        from matplotlib import pyplot
        from matplotlib.backends.registry import backend_registry

        _, toolkit = backend_registry.resolve_backend(pyplot.get_backend())
        if toolkit is None:
            print(games.text(game))
            return
        picture = games.picture(game)
        if self._window is None:
            figure = pyplot.figure(figsize=(picture.width / 100, picture.height / 100), dpi=100)
            axes = figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self._window = axes.imshow(picture)
        self._window.set_data(picture)
        pyplot.pause(1 / RENDER_METADATA["render_fps"])

    def close(self) -> None:
        if self._window is not None:
            from matplotlib import pyplot

            pyplot.close(self._window.figure)
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Display, (self.mode,)
