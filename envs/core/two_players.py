"""What the PettingZoo forms of the games share: turns, rewards and rendering."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Dict, Discrete
from pettingzoo import AECEnv

from ..arrays import Array, Ints, Masks
from ..errors import GuessGymError
from ..wrappers.observations import MaskForm
from .engine import Options, checked_actions, checked_options
from .env import RENDER_METADATA, AnyEngine, Shell
from .positions import POSITION

PLAYERS = ("player_0", "player_1")

_FORM = MaskForm("pettingzoo")


class TwoPlayerEnv(Shell[AnyEngine], AECEnv):  # type: ignore[misc]
    """One zero-sum game, in which the two seats move in turn."""

    metadata = RENDER_METADATA | {"is_parallelizable": False}
    one_player_arguments: Collection[str]
    """Those that set up the other side in the Gymnasium form."""

    no_other_side: Options
    """The arguments that leave that side to player_1."""

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        for name in self.one_player_arguments:
            if name in arguments:
                raise GuessGymError(
                    f"the two-player form takes no {name}: player_1 plays that part"
                )
        self._open(1, render_mode, {**arguments, **self.no_other_side})
        self.possible_agents = list(PLAYERS)
        self.observation_spaces: dict[str, Dict] = {}
        self.action_spaces: dict[str, Discrete[np.int64]] = {}
        for seat, player in enumerate(PLAYERS):
            space, actions = self._spaces(seat)
            self.observation_spaces[player] = _FORM.space(space, actions)
            self.action_spaces[player] = Discrete(actions)

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> dict[str, Array]:
        seat = PLAYERS.index(agent)
        return _FORM.join(self._observation(seat), self._mask(seat))

    def reset(self, seed: int | None = None, options: Options | None = None) -> None:
        options = checked_options(options, self.engine.reset_options)
        if options.get(POSITION) is not None:
            raise GuessGymError(
                "the two-player form cannot start at a position, since an observation does not "
                f"say whose turn it is; use {self.engine.game.env_id}"
            )
        self.engine.streams.seed(seed, np.arange(1))
        self.agent_selection = PLAYERS[self._deal(options)]
        self.agents = list(PLAYERS)
        self.rewards = dict.fromkeys(PLAYERS, 0.0)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self._skip_agent_selection = None
        self._report()

    def step(self, action: Any) -> None:
        player = self.agent_selection
        if self.terminations[player] or self.truncations[player]:
            self._was_dead_step(action)
            return
        seat = PLAYERS.index(player)
        reward = self._move(seat, checked_actions(action, 1, int(self.action_spaces[player].n)))
        self.rewards = dict(zip(PLAYERS, (reward, 0.0 - reward), strict=True))
        self._cumulative_rewards[player] = 0.0
        self._accumulate_rewards()
        self.agent_selection = PLAYERS[1 - seat]
        self._report()

    def render(self) -> Any:
        return self._display.render(self.engine, 0)

    def close(self) -> None:
        self._display.close()

    def _report(self) -> None:
        engine = self.engine
        self.terminations = dict.fromkeys(PLAYERS, bool(engine.terminated[0]))
        self.truncations = dict.fromkeys(PLAYERS, bool(engine.truncated[0]))
        self.infos: dict[str, dict[str, Any]] = {}
        winners: Sequence[bool] = (engine.won[0], engine.terminated[0] and not engine.won[0])
        for seat, player in enumerate(PLAYERS):
            self.infos[player] = {"action_mask": self._mask(seat), **self._info(seat)}
            if engine.over[0]:
                self.infos[player]["is_success"] = bool(winners[seat])
        self._show_if_human()

    @abstractmethod
    def _spaces(self, seat: int) -> tuple[Space[Any], int]:
        """The seat's observation space and its number of actions."""

    @abstractmethod
    def _deal(self, options: Options) -> int:
        """Start a game; gives the seat that moves first."""

    @abstractmethod
    def _move(self, seat: int, action: Ints) -> float:
        """Gives the reward of player_0."""

    @abstractmethod
    def _observation(self, seat: int) -> Array: ...

    @abstractmethod
    def _mask(self, seat: int) -> Masks: ...

    @abstractmethod
    def _info(self, seat: int) -> dict[str, Any]: ...
