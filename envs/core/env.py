"""One game as a Gymnasium environment, and what it shares with the other shells."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Generic, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ..arrays import Array, Bools, Floats, Ints
from ..errors import one_of, whole_number
from .engine import Engine, Move, Options, checked_actions, checked_options
from .positions import POSITION, start_games
from .spec import find_game

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}


class Display:
    """Renders an engine's games in one of the render modes."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None:
            one_of("render_mode", mode, RENDER_METADATA["render_modes"])
        self.mode = mode
        self._window: Any = None

    def render(self, engine: Engine[Any], game: int) -> str | Array | None:
        if self.mode == "ansi":
            return engine.text(game)
        if self.mode == "rgb_array":
            return np.array(engine.picture(game))
        if self.mode == "human":
            self._show(engine, game)
        return None

    def _show(self, engine: Engine[Any], game: int) -> None:
        """A window where there is a screen, and text where there is none."""
        from matplotlib import pyplot
        from matplotlib.backends.registry import backend_registry

        _, toolkit = backend_registry.resolve_backend(pyplot.get_backend())
        if toolkit is None:
            print(engine.text(game))
            return
        picture = engine.picture(game)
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


AnyEngine = TypeVar("AnyEngine", bound=Engine[Any])


class Shell(Generic[AnyEngine]):
    """What the single, vector and two-player forms of a game share."""

    game_name: str | None = None
    """Without one, the argument `game` gives it."""
    engine: AnyEngine
    render_mode: str | None
    metadata: dict[str, Any]
    _display = Display(None)  # Gymnasium 1.1 also closes a batch whose constructor failed.
    _next_moves: Sequence[Move] | None = None

    def _open(self, count: int, render_mode: str | None, arguments: Options) -> None:
        self._display = Display(render_mode)
        self._dealt = False
        self.render_mode = render_mode
        self.metadata = deepcopy(self.metadata)  # Gymnasium's wrappers write into it.
        arguments = dict(arguments)
        self.engine = find_game(self.game_name or arguments.pop("game")).make_engine(
            count, arguments
        )
        if not self.game_name:
            self.__doc__ = type(self.engine).__doc__

    @property
    def setup(self) -> Any:
        """What the players know before a game starts; agents are built from it."""
        return self.engine.setup

    def replace_next_actions(self, moves: Sequence[Move]) -> None:
        """Make the next step play these, as `Engine.play_moves` does. Wrappers see it go by."""
        self._next_moves = moves

    def _play(self, actions: Ints) -> Floats:
        moves, self._next_moves = self._next_moves, None
        return self.engine.play(actions) if moves is None else self.engine.play_moves(moves)

    def _require_reset(self) -> None:
        if not self._dealt:
            raise ResetNeeded("call reset() first")

    def _allowed(self) -> Bools:
        return self.engine.masks().view(bool)

    def _show_if_human(self) -> None:
        if self.render_mode == "human":
            self._display.render(self.engine, 0)


Info = dict[str, Any]


class GameEnv(Shell[AnyEngine], gym.Env[Array, Any]):
    """One game. The arguments are `render_mode` and those of its engine."""

    metadata = RENDER_METADATA

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        if "frameskip" in arguments:  # TorchRL tries it, and goes without only on these words.
            raise TypeError("got an unexpected keyword argument 'frameskip'")
        self._open(1, render_mode, arguments)
        self.observation_space = self.setup.observation_space
        self.action_space = gym.spaces.Discrete(self.setup.action_count)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        only_game = np.arange(1)
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        self.engine.streams.seed(seed, only_game)
        known = *self.engine.reset_options, POSITION
        start_games(self.engine, only_game, checked_options(options, known))
        self._dealt, self._next_moves = True, None
        self._show_if_human()
        return self.engine.observations()[0], self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        self._require_reset()
        engine = self.engine
        actions = checked_actions(action, 1, engine.setup.action_count)
        reward = float(self._play(actions)[0])
        terminated, truncated = bool(engine.terminated[0]), bool(engine.truncated[0])
        info = self._info()
        if terminated or truncated:
            info["is_success"] = bool(engine.won[0])
            info[engine.game.score] = int(engine.scores()[0])
            info |= engine.secrets(0)
        self._show_if_human()
        return engine.observations()[0], reward, terminated, truncated, info

    def action_masks(self) -> Bools:
        """The allowed actions, as sb3-contrib asks for them."""
        mask: Bools = self._allowed()[0]
        return mask

    def render(self) -> Any:
        self._require_reset()
        return self._display.render(self.engine, 0)

    def close(self) -> None:
        self._display.close()

    def _info(self) -> Info:
        info = {"action_mask": self.engine.masks()[0]}
        for name, remarks in self.engine.remarks().items():
            if remarks[0] is not None:
                info[name] = remarks[0]
        return info
