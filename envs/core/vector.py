"""A batch of games as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..arrays import Array, Bools, Floats, Ints, as_array
from ..errors import GuessGymError, one_of, whole_number
from .engine import Options, checked_actions, checked_options
from .env import RENDER_METADATA, AnyEngine, Shell
from .positions import POSITION, start_games

Info = dict[str, Any]

_MODES = {mode.value: mode for mode in AutoresetMode}
_MOST_GAMES = 2**24


class GameVectorEnv(Shell[AnyEngine], VectorEnv[Array, Any, Array]):
    """`num_envs` games in one engine, whose arguments it also takes."""

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, _MOST_GAMES)
        self._limit: int | None = None
        if max_episode_steps not in (None, -1):  # Both mean no limit to gym.make.
            self._limit = whole_number("max_episode_steps", max_episode_steps, 1)
        self._steps = np.zeros(self.num_envs, np.int64)
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = _MODES[one_of("autoreset_mode", autoreset_mode, _MODES)]
        self.autoreset_mode = autoreset_mode
        self.metadata = RENDER_METADATA | {"autoreset_mode": autoreset_mode}
        self._open(self.num_envs, render_mode, arguments)
        self.single_observation_space = self.setup.observation_space
        self.single_action_space = Discrete(self.setup.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        known = *self.engine.reset_options, POSITION, "reset_mask"
        options = dict(checked_options(options, known))
        games = self._games_to_reset(options.get("reset_mask"))
        self.engine.streams.seed(seed, games)
        if seed is not None and not np.iterable(seed):
            super().reset(seed=whole_number("seed", seed, 0))
        self._deal(games, options)
        self._dealt, self._next_moves = True, None
        self._show_if_human()
        return self.engine.observations(), self._info()

    def step(self, actions: Any) -> tuple[Array, Floats, Bools, Bools, Info]:
        self._require_reset()
        engine, mode = self.engine, self.autoreset_mode
        actions = checked_actions(actions, self.num_envs, engine.setup.action_count)
        finished_before = engine.over.nonzero()[0]
        rewards = self._play(actions)
        if self._limit is not None:
            self._steps += 1
            self._steps[finished_before] -= 1
        if mode is AutoresetMode.NEXT_STEP and len(finished_before):
            self._deal(finished_before)
        over = scored = engine.over
        if self._limit is not None:  # As under TimeLimit, a game cut short has no result.
            late = self._steps >= self._limit
            scored = engine.terminated | (engine.truncated & ~late)
            engine.truncated |= late
            over = engine.over
        terminated, truncated = engine.terminated.copy(), engine.truncated.copy()
        info = self._info()
        for name, values in (
            ("is_success", engine.won.copy()),
            (engine.game.score, engine.scores()),
        ):
            info[name], info["_" + name] = values, scored.copy()
        if mode is AutoresetMode.SAME_STEP:
            info = self._restart_now(over, info)
        self._show_if_human()
        return engine.observations(), rewards, terminated, truncated, info

    def action_masks(self) -> Bools:
        """The allowed actions, a row a game."""
        return self._allowed()

    def render(self) -> tuple[Any, ...] | None:
        self._require_reset()
        if self.render_mode in (None, "human"):
            self._show_if_human()
            return None
        return tuple(self._display.render(self.engine, game) for game in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._display.close()

    def _deal(self, games: Ints, options: Options | None = None) -> None:
        if options is None:
            self.engine.deal(games)
        else:
            start_games(self.engine, games, options)
        if self._limit is not None:
            self._steps[games], self.engine.truncated[games] = 0, False

    def _games_to_reset(self, reset_mask: object) -> Ints:
        if reset_mask is None:
            return np.arange(self.num_envs)
        mask = as_array("reset_mask", reset_mask)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise GuessGymError(f"reset_mask must be {self.num_envs:,} booleans, one a game")
        if not mask.all():
            self._require_reset()
        return mask.nonzero()[0]

    def _info(self) -> Info:
        info: Info = {"action_mask": self.engine.masks(), "_action_mask": self._everyone.copy()}
        for name, remarks in self.engine.remarks().items():
            info[name], info["_" + name] = remarks, np.not_equal(remarks, np.array(None))
        return info

    def _restart_now(self, over: Bools, last_info: Info) -> Info:
        """Deal the finished games again, and move what they ended with to the final_ keys."""
        finished = over.nonzero()[0]
        if not len(finished):
            return self._info()
        final_obs = np.full(self.num_envs, None)
        final_obs[finished] = np.fromiter(self.engine.observations()[finished], object)
        final_info = {
            name: values & over if name.startswith("_") else values
            for name, values in last_info.items()
        }
        self._deal(finished)
        return self._info() | {
            "final_obs": final_obs,
            "_final_obs": over,
            "final_info": final_info,
            "_final_info": over.copy(),
        }
