"""Asking any player for its moves: one of ours, a stable-baselines3 model or a user's own."""

import inspect
import warnings
from collections.abc import Callable, Collection
from typing import Any, Protocol

import numpy as np
from gymnasium.spaces import Box

from ..arrays import Array, Floats, Ints
from ..errors import GuessGymError, GuessGymWarning, exited, quoted
from .engine import Engine, Setup, checked_actions
from .wrapped import Wrapped, WrappedGames, WrapperStacks

Watcher = Callable[[Ints, Array, Ints], None]
_KEYWORDS = ("state", "episode_start", "deterministic", "action_masks")


class Player(Protocol):
    """Anything with stable-baselines3's `predict`."""

    def predict(self, observation: Any, /) -> tuple[Any, Any]: ...


class Actor:
    """A player at a batch of games, asked in the quickest way that it understands.

    It keeps a recurrent player's state, game by game.
    """

    def __init__(self, player: Any, setup: Setup, role: str, games: object = None) -> None:
        """`games` is the batch that it plays as the agent, which may be under its wrappers."""
        wrappers = player.wrappers if isinstance(player, Wrapped) else []
        player = bare(player)
        if not callable(getattr(player, "predict", None)):
            raise GuessGymError(f"the {role} needs a predict method, and {quoted(player)} has none")
        own = getattr(player, "setup", None) if hasattr(player, "choose") else None
        # Our kind of agent reads the game's own observations, whatever wraps the game.
        self._stacks: Any = None
        if wrappers and own is None:
            real = isinstance(games, WrappedGames)
            self._stacks = games if real else WrapperStacks(wrappers, setup)
        _check_space(player, (self._stacks or setup).observation_space, wrappers, role)
        actions = getattr(getattr(player, "action_space", None), "n", setup.action_count)
        if actions != setup.action_count:
            raise GuessGymError(
                f"the {role} was made for {actions} actions, but this game has {setup.action_count}"
            )
        # A model from make_model says what its network was built for, also once it is loaded.
        made_for = own or getattr(getattr(player, "policy", player), "trained_setup", None)
        if getattr(made_for, "rulebook", setup.rulebook) != setup.rulebook:
            raise GuessGymError(
                f"the {role} was made for another alphabet, board or rules; "
                "give its name, or make it for this environment"
            )
        self.player: Any = player
        self._setup = setup
        self._role = role
        self._ours = own == setup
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
        self, observations: Array, draws: Callable[[], Floats], games: Ints | None = None
    ) -> Ints:
        """An action a row. `games` numbers the rows; a solver's positions belong to no game.

        `draws` come from the games' own streams, so their seeds decide a random player.
        """
        try:
            return self._act(observations, draws, games)
        except SystemExit as stop:
            raise exited(self._role, stop) from stop

    def _act(self, observations: Array, draws: Callable[[], Floats], games: Ints | None) -> Ints:
        player = self.player
        if self._ours:
            random = getattr(player, "choose_by_draws", None)
            actions = random(observations, draws()) if random else player.choose(observations)
            return self._checked(actions, len(observations))
        numbers = np.zeros(len(observations), np.int64) if games is None else games
        starts = np.array([games is None or game not in self._states for game in numbers.tolist()])
        seen, masks = observations, self._setup.allowed(observations)
        if self._stacks:
            seen, masks = self._stacks.show(observations, numbers, starts)
        if not self._recurrent:
            actions, state = self._predict(seen, masks, None, starts)
            self._recurrent = state is not None
            self._states |= {} if games is None else dict.fromkeys(games.tolist())
        if games is None and (self._recurrent or (self._stacks and self._stacks.remembers)):
            raise GuessGymError(
                f"the {self._role} remembers earlier turns, so it cannot be asked about a "
                "position alone, as a solver does; use evaluate for its figures"
            )
        if self._recurrent:
            actions = self._act_with_state(seen, masks, numbers, starts)
        if isinstance(self._stacks, WrapperStacks):
            self._stacks.note(numbers, actions)
        return self._checked(actions, len(masks))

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


def bare(player: Any) -> Any:
    return player.player if isinstance(player, Wrapped) else player


def _check_space(player: Any, space: Any, wrappers: list[Any], role: str) -> None:
    made_for = getattr(player, "observation_space", None)
    if made_for is not None and made_for.shape != space.shape:
        raise GuessGymError(
            f"the {role} was made for observations of shape {made_for.shape or made_for}, "
            f"but this game's have shape {space.shape or space}; "
            "give the wrappers that it was trained under, if it had any"
        )
    normalizer = getattr(player, "get_vec_normalize_env", lambda: None)()
    listed = any(hasattr(wrapper, "normalize_obs") for wrapper in wrappers)
    unbounded = isinstance(made_for, Box) and not made_for.is_bounded() and not wrappers
    if unbounded or (getattr(normalizer, "norm_obs", False) and not listed):
        warnings.warn(
            f"the {role} seems to have learned from normalised observations; unless the wrappers "
            "given normalise them in the same way, its score is wrong",
            GuessGymWarning,
            stacklevel=2,
        )


def keywords_of(function: Any, offered: Collection[str], any_keyword: bool = False) -> set[str]:
    """Those that `function` names; all, if it has `**keywords` and `any_keyword` counts that."""
    parameters = inspect.signature(function).parameters
    takes_all = any_keyword and any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return {name for name in offered if takes_all or name in parameters}


def play_out(agent: Player, engine: Engine[Any], watch: Watcher | None = None) -> Floats:
    """Finish games that were just dealt; returns each one's total reward.

    Before each step, `watch` gets the games still going, their observations and their actions.
    """
    actor = Actor(agent, engine.setup, "agent", engine)
    returns, actions = np.zeros(engine.count), np.zeros(engine.count, np.int64)
    while len(live := np.flatnonzero(~engine.over)):
        seen = engine.observations()[live]
        actions[live] = actor.act(seen, lambda: engine.streams.uniform(live), live)
        if watch is not None:
            watch(live, seen, actions[live])
        returns += engine.play(actions)
    return returns
