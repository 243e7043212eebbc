"""Infos with the same keys at every step, for libraries that store them as columns."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from .observations import Info


class EvenInfo(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Every info has the keys that any step of the game can have, as Minari needs.

    The score is the count so far, `is_success` is False until a win, and text is "" until told.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        engine = self.get_wrapper_attr("engine")
        self._blank = info | {"is_success": False} | dict.fromkeys(engine.remarks(), "")
        for name, secret in engine.secrets(0).items():
            self._blank[name] = "" if isinstance(secret, str) else np.zeros_like(secret)
        return observation, self._even(info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, self._even(info)

    def _even(self, info: Info) -> Info:
        engine = self.get_wrapper_attr("engine")
        even = {name: info.get(name, blank) for name, blank in self._blank.items()}
        return even | {engine.game.score: int(engine.scores()[0])}
