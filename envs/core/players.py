"""Asking any player for its moves: one of ours, a stable-baselines3 model or a user's own."""

import inspect
from collections.abc import Callable, Collection
from typing import Any, Protocol

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import GuessGymError, quoted
from .engine import Engine, Setup, checked_actions

Watcher = Callable[[Ints, Array, Ints], None]
_KEYWORDS = ("state", "episode_start", "deterministic", "action_masks")


class Player(Protocol):
    """Anything with stable-baselines3's `predict`."""

    def predict(self, observation: Any, /) -> tuple[Any, Any]: ...


class Actor:
    """A player at a batch of games, asked in the quickest way that it understands.

    It keeps a recurrent player's state, game by game.
    """

    def __init__(self, player: Player, setup: Setup, role: str, space: Any = None) -> None:
        """`space` is that of the observations, where wrappers have changed them."""
        if not callable(getattr(player, "predict", None)):
            raise GuessGymError(f"the {role} needs a predict method, and {quoted(player)} has none")
        wrapped, space = space is not None, setup.observation_space if space is None else space
        made_for = getattr(player, "observation_space", None)
        if made_for is not None and made_for.shape != space.shape:
            raise GuessGymError(
                f"the {role} was made for observations of shape {made_for.shape or made_for}, "
                f"but this game's have shape {space.shape or space}; "
                "give the wrappers that it was trained under, if it had any"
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
        self._ours = own == setup and not wrapped
        self._takes = set() if self._ours else keywords_of(player.predict, _KEYWORDS, True)
        # Only sb3-contrib's state has a known layout, (layers, games, width), to take apart.
        self._splits_state = hasattr(getattr(player, "policy", player), "lstm_hidden_state_shape")
        self._recurrent = self._splits_state
        self._states: dict[int, Any] = {}

    def forget(self, games: Ints) -> None:
        """These games start afresh."""
        for game in games.tolist() if self._states else ():
            self._states.pop(game, None)

    def act(
        self,
        observations: Any,
        draws: Callable[[], Floats],
        games: Ints | None = None,
        masks: Array | None = None,
    ) -> Ints:
        """An action a row. `games` numbers the rows; a solver's positions belong to no game.

        `draws` come from the games' own streams, so their seeds decide a random player.
        """
        player: Any = self.player
        if self._ours:
            random = getattr(player, "choose_by_draws", None)
            actions = random(observations, draws()) if random else player.choose(observations)
            return self._checked(actions, len(observations))
        masks = self._setup.allowed(observations) if masks is None else masks
        if games is None:
            actions, state = self._predict(observations, masks, None, np.ones(len(masks), np.bool_))
            if state is not None:
                raise GuessGymError(
                    f"the {self._role} remembers earlier turns, so it cannot be asked about a "
                    "position alone, as a solver does; use evaluate for its figures"
                )
            return actions
        starts = np.array([game not in self._states for game in games.tolist()])
        if not self._recurrent:
            actions, state = self._predict(observations, masks, None, starts)
            if state is None:
                self._states |= dict.fromkeys(games.tolist())
                return actions
            self._recurrent = True
        return self._act_with_state(observations, masks, games, starts)

    def _act_with_state(self, observations: Any, masks: Array, games: Ints, starts: Array) -> Ints:
        actions = np.empty(len(games), np.int64)
        together = [np.flatnonzero(starts), np.flatnonzero(~starts)]
        for rows in filter(len, together if self._splits_state else np.arange(len(games))[:, None]):
            numbers = games[rows].tolist()
            state = self._states.get(numbers[0])
            if self._splits_state and state is not None:
                state = tuple(map(np.hstack, zip(*map(self._states.get, numbers), strict=True)))
            is_dict = isinstance(observations, dict)
            seen = {k: v[rows] for k, v in observations.items()} if is_dict else observations[rows]
            actions[rows], state = self._predict(seen, masks[rows], state, starts[rows])
            for row, game in enumerate(numbers):
                split = self._splits_state
                self._states[game] = tuple(part[:, [row]] for part in state) if split else state
        return actions

    def _predict(self, seen: Any, masks: Array, state: Any, starts: Array) -> tuple[Ints, Any]:
        offered = dict(zip(_KEYWORDS, (state, starts, True, masks), strict=True))
        answer = self.player.predict(seen, **{name: offered[name] for name in self._takes})
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise GuessGymError(f"the {self._role}'s predict must return (actions, state)")
        return self._checked(answer[0], len(masks)), answer[1] if "state" in self._takes else None

    def _checked(self, actions: object, count: int) -> Ints:
        return checked_actions(actions, count, self._setup.action_count, f"{self._role} ")


def keywords_of(function: Any, offered: Collection[str], any_keyword: bool = False) -> set[str]:
    """Those that `function` names; all, if it has `**keywords` and `any_keyword` counts that."""
    parameters = inspect.signature(function).parameters
    takes_all = any_keyword and any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return {name for name in offered if takes_all or name in parameters}


def play_out(agent: Player, engine: Engine[Any], watch: Watcher | None = None) -> Floats:
    """Finish games that were just dealt; returns each one's total reward.

    Before each step, `watch` gets the games still going, their observations and their actions.
    """
    actor = Actor(agent, engine.setup, "agent")
    returns, actions = np.zeros(engine.count), np.zeros(engine.count, np.int64)
    while len(live := np.flatnonzero(~engine.over)):
        seen = engine.observations()[live]
        actions[live] = actor.act(seen, lambda: engine.streams.uniform(live), live)
        if watch is not None:
            watch(live, seen, actions[live])
        returns += engine.play(actions)
    return returns
