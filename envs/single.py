"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from .arrays import Array, Bools
from .display import RENDER_METADATA
from .games import checked_actions, checked_options
from .shell import AnyGames, Shell

Info = dict[str, Any]


class GameEnv(Shell[AnyGames], gym.Env[Array, Any]):
    metadata = RENDER_METADATA

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        self._open(1, render_mode, arguments)
        self._passing = False
        self.observation_space = self.setup.observation_space
        self.action_space = gym.spaces.Discrete(self.setup.action_count)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        only_game = np.arange(1)
        self.games.chance.seed(seed, only_game)
        super().reset(seed=None if seed is None else int(seed))
        self.games.deal(only_game, checked_options(options))
        self._dealt, self._passing = True, False
        self._show_if_human()
        return self.games.observations()[0], self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        self._require_reset()
        games = self.games
        actions = checked_actions(action, 1, games.setup.action_count)
        passing, self._passing = self._passing, False
        reward = float((games.pass_turn() if passing else games.play(actions))[0])
        terminated, truncated = bool(games.terminated[0]), bool(games.truncated[0])
        info = self._info()
        if terminated or truncated:
            info["is_success"] = bool(games.won[0])
            info |= {name: int(counts[0]) for name, counts in games.scores().items()}
            info |= games.secrets(0)
        self._show_if_human()
        return games.observations()[0], reward, terminated, truncated, info

    def pass_next_turn(self) -> None:
        """Make the next step ignore its action. Wrappers still see the wasted turn go by."""
        self._passing = True

    def action_masks(self) -> Bools:
        mask: Bools = self._allowed()[0]
        return mask

    def render(self) -> Any:
        self._require_reset()
        return self._display.render(self.games, 0)

    def close(self) -> None:
        self._display.close()

    def _info(self) -> Info:
        info = {"action_mask": self.games.masks()[0]}
        for name, remarks in self.games.remarks().items():
            if remarks[0] is not None:
                info[name] = remarks[0]
        return info
