"""Asking any player for its moves: one of ours, a stable-baselines3 model or a user's own."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import GuessGymError, exited, quoted, switch
from . import sb3
from .adapters import Adapter, AgentAdapter, Chance, PredictAdapter, Seat, is_inherited, keywords_of
from .agent import Agent, certainly, draw_actions
from .engine import Engine, Setup
from .wrapped import PlainView, View, Wrapped, WrappedGames, Wrapper, WrapperStacks

__all__ = [
    "Actor",
    "Chance",
    "Player",
    "bare",
    "chance_of",
    "keywords_of",
    "play_out",
    "playing",
]

Watcher = Callable[[Ints, Array, Ints], None]


class Player(Protocol):
    """Anything with stable-baselines3's `predict`.

    It may also have `probabilities(observations)`, and `sampled = True` to be played by them.
    """

    def predict(self, observation: Any, /) -> tuple[Any, Any]: ...


class _Told(NamedTuple):
    """A player that is to sample, or not to, whatever it says itself."""

    player: Any
    deterministic: bool


class Actor:
    """A player at a batch of games, asked in the way that it answers."""

    def __init__(self, player: Any, setup: Setup, role: str, games: object = None) -> None:
        """`games` is the batch that it plays as the agent, which may be under its wrappers."""
        self.player: Any = player
        """As it was given, so that another Actor can be made of it."""
        inner, wrappers, deterministic = _unpacked(player)
        if not callable(getattr(inner, "predict", None)):
            raise GuessGymError(f"the {role} needs a predict method, and {quoted(inner)} has none")
        view = _view(setup, wrappers, games)
        self._seat = Seat(setup, role, wrappers, view, deterministic)
        self._adapter = _adapter_for(inner)(inner, self._seat)
        self.chance = chance_of(player)
        self.agent = inner if isinstance(self._adapter, AgentAdapter) else None
        """The player, where it is an `Agent` that answers by our `predict`."""

    def forget(self, games: Ints) -> None:
        """These games start afresh."""
        self._adapter.forget(games)

    def act(
        self, observations: Array, draws: Callable[[], Floats], games: Ints | None = None
    ) -> Ints:
        """An action a row. `games` numbers the rows; a solver's positions belong to no game.

        `draws` come from the games' own streams, so their seeds decide a random player.
        """
        if self.chance is Chance.STATED:
            actions = draw_actions(self._ask(self._adapter.chances, observations, games), draws())
        else:
            actions = self._ask(self._adapter.choose, observations, games)
        if games is not None:
            self._seat.view.note(games, actions)
        return actions

    def chances(self, observations: Array) -> Floats:
        """Those that it plays by in these positions. Where they are hidden, it answers once."""
        if self.chance is Chance.STATED:
            return self._ask(self._adapter.chances, observations, None)
        actions = self._ask(self._adapter.choose, observations, None)
        return certainly(actions, self._seat.setup.action_count)

    def _ask(self, method: Callable[..., Array], observations: Array, games: Ints | None) -> Array:
        try:
            return method(observations, games)
        except SystemExit as stop:
            raise exited(self._seat.role, stop) from stop


def playing(player: Any, deterministic: bool | None) -> Any:
    """The player, set to sample (False), to take its likeliest move (True) or to do as it says."""
    if deterministic is None or player is None:
        return player
    if isinstance(player, Wrapped):
        return Wrapped(playing(player.player, deterministic), player.wrappers)
    inner = bare(player)
    told = _Told(inner, switch("deterministic", deterministic))
    # The solvers know a baseline by its class, so it stays bare where this changes nothing.
    if _adapter_for(inner) is AgentAdapter and chance_of(told) is chance_of(inner):
        return inner
    return told


def chance_of(player: Any) -> Chance:
    """What is known of the chance in its moves, as it is set to play."""
    inner, wrappers, deterministic = _unpacked(player)
    chance = _adapter_for(inner).chance_in(inner, deterministic)
    # A wrapper may add noise or a memory.
    return Chance.HIDDEN if wrappers and chance is Chance.NONE else chance


def bare(player: Any) -> Any:
    """Without its wrappers, and without what `playing` told it."""
    return _unpacked(player)[0]


def _unpacked(player: Any) -> tuple[Any, list[Wrapper], bool | None]:
    wrappers: list[Wrapper] = []
    deterministic = None
    if isinstance(player, Wrapped):
        player, wrappers = player
    if isinstance(player, _Told):
        player, deterministic = player
    # Our kind of agent reads the game's own observations, whatever wraps the game.
    return player, [] if isinstance(player, Agent) else wrappers, deterministic


def _adapter_for(player: Any) -> type[Adapter]:
    if is_inherited(player, Agent.predict):
        return AgentAdapter
    if sb3.is_model(player):
        return sb3.RecurrentAdapter if sb3.is_recurrent(player) else sb3.ModelAdapter
    return PredictAdapter


def _view(setup: Setup, wrappers: list[Wrapper], games: object) -> View:
    if not wrappers:
        return PlainView(setup)
    return games if isinstance(games, WrappedGames) else WrapperStacks(wrappers, setup)


def play_out(agent: Player, engine: Engine[Any], watch: Watcher | None = None) -> Floats:
    """Finish games that were just dealt; returns each one's total reward.

    Before each step, `watch` gets the games still going, their observations and their actions.
    """
    actor = Actor(agent, engine.setup, "agent", engine)
    returns = np.zeros(engine.count)
    actions = np.zeros(engine.count, np.int64)
    while len(live := np.flatnonzero(~engine.over)):
        seen = engine.observations()[live]
        actions[live] = actor.act(seen, lambda: engine.streams.uniform(live), live)
        if watch is not None:
            watch(live, seen, actions[live])
        returns += engine.play(actions)
    return returns
