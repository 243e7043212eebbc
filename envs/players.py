"""Asking any player for its moves: one of ours, a stable-baselines3 model or a user's own."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol

from .arrays import Array, Floats, Ints
from .errors import GuessGymError, quoted
from .games import Setup, checked_actions


class Player(Protocol):
    """Anything with stable-baselines3's `predict`."""

    def predict(self, observation: Any, /) -> tuple[Any, Any]: ...


class Seat:
    """A player at a game, asked in the quickest way that it understands."""

    def __init__(self, player: Player, setup: Setup, role: str) -> None:
        if not callable(getattr(player, "predict", None)):
            raise GuessGymError(f"the {role} needs a predict method, and {quoted(player)} has none")
        space = getattr(player, "observation_space", None)
        if space is not None and space.shape != setup.observation_space.shape:
            raise GuessGymError(
                f"the {role} was made for observations of shape {space.shape}, "
                f"but this game's have shape {setup.observation_space.shape}"
            )
        actions = getattr(getattr(player, "action_space", None), "n", setup.action_count)
        if actions != setup.action_count:
            raise GuessGymError(
                f"the {role} was made for {actions} actions, but this game has {setup.action_count}"
            )
        own = getattr(player, "setup", None) if hasattr(player, "choose") else None
        if getattr(own, "rulebook", setup.rulebook) != setup.rulebook:
            raise GuessGymError(
                f"the {role} was made for another alphabet, board or rules; "
                "give its name, or make it for this environment"
            )
        self.player = player
        self._setup = setup
        self._role = role
        self._ours = own == setup
        self._takes = set() if self._ours else _keywords(player.predict)

    def moves(self, observations: Array, luck: Callable[[], Floats]) -> Ints:
        """`luck` draws from the games' own streams, so their seeds decide a random player."""
        player: Any = self.player
        if not self._ours:
            offered = {"deterministic": True, "action_masks": self._setup.allowed(observations)}
            answer = player.predict(observations, **{name: offered[name] for name in self._takes})
            if not isinstance(answer, tuple) or len(answer) != 2:
                raise GuessGymError(f"the {self._role}'s predict must return (actions, state)")
            actions = answer[0]
        elif hasattr(player, "choose_with_luck"):
            actions = player.choose_with_luck(observations, luck())
        else:
            actions = player.choose(observations)
        return checked_actions(
            actions, len(observations), self._setup.action_count, f"{self._role} "
        )


def _keywords(predict: Callable[..., Any]) -> set[str]:
    """Which of our two keywords `predict` takes: plain PPO and DQN take no masks."""
    wanted = {"deterministic", "action_masks"}
    parameters = inspect.signature(predict).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return wanted
    return wanted & set(parameters)
