"""The ways to ask a player, behind one interface. Whose `predict` it has decides among them."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, as_array
from ..errors import GuessGymError
from .agent import Agent, RandomAgent, depth_of, has_chances, in_proportion
from .engine import Setup, checked_actions, checked_observations
from .wrapped import View, Wrapper

_PREDICT_KEYWORDS = ("state", "episode_start", "deterministic", "action_masks")


class Chance(Enum):
    """What we know of the chance in a player's moves."""

    NONE = auto()
    """An observation decides its move."""
    STATED = auto()
    """It plays by its probabilities, and the draws are ours."""
    HIDDEN = auto()
    """We only see what it answers, so it may have chance or a memory of its own."""


class Seat(NamedTuple):
    """Where and how a player plays."""

    setup: Setup
    role: str
    """Such as "opponent", for messages."""
    wrappers: list[Wrapper]
    view: View
    """What those wrappers make of the games."""
    deterministic: bool | None


class RemembersError(GuessGymError):
    """A player with a memory was asked about a position that belongs to no game."""


class Adapter(ABC):
    """Asks one kind of player about a batch. `games` numbers the rows, or is None for positions."""

    def __init__(self, player: Any, seat: Seat) -> None:
        self.player = player
        self.seat = seat

    @classmethod
    @abstractmethod
    def chance_in(cls, player: Any, deterministic: bool | None) -> Chance:
        """With `STATED` the player is asked by `chances`, and otherwise by `choose`."""

    @abstractmethod
    def choose(self, observations: Array, games: Ints | None) -> Ints:
        """A checked action a row."""

    @abstractmethod
    def chances(self, observations: Array, games: Ints | None) -> Floats:
        """Checked rows that sum to 1."""

    @abstractmethod
    def forget(self, games: Ints) -> None:
        """These games start afresh."""

    def _checked_actions(self, actions: object, count: int) -> Ints:
        return checked_actions(actions, count, self.seat.setup.action_count, f"{self.seat.role} ")

    def _checked_chances(self, answer: object, masks: Bools) -> Floats:
        whose = f"the {self.seat.role}'s probabilities"
        weights = as_array(whose, answer)
        if weights.shape != masks.shape or weights.dtype.kind not in "biuf":
            raise GuessGymError(
                f"{whose} must be a number for each observation and action, of shape "
                f"{masks.shape}, not {weights.dtype} of shape {weights.shape}"
            )
        movable = np.asarray(masks.any(axis=1))
        weights = np.where(movable[:, None], weights, 0)
        usable = np.isfinite(weights).all() and (weights >= 0).all()
        if not usable or (movable & ~weights.any(axis=1)).any():
            raise GuessGymError(f"{whose} must be finite, at least 0, and in no row all 0")
        return in_proportion(weights)

    def _check_rulebook(self, made_for: Setup) -> None:
        if made_for.rulebook != self.seat.setup.rulebook:
            raise GuessGymError(
                f"the {self.seat.role} was made for another alphabet, board or rules; "
                "give its name, or make it for this environment"
            )

    def _check_spaces(self) -> None:
        """Against those that the player states, if it does."""
        role, space = self.seat.role, self.seat.view.observation_space
        made_for = getattr(self.player, "observation_space", space)
        if made_for is not None and made_for.shape != space.shape:
            raise GuessGymError(
                f"the {role} was made for observations of shape {made_for.shape or made_for}, "
                f"but this game's have shape {space.shape or space}; "
                "give the wrappers that it was trained under, if it had any"
            )
        count = self.seat.setup.action_count
        actions = getattr(getattr(self.player, "action_space", None), "n", count)
        if actions != count:
            raise GuessGymError(
                f"the {role} was made for {actions} actions, but this game has {count}"
            )


class AgentAdapter(Adapter):
    """An `Agent` that keeps our `predict`, which therefore need not check the game's own rows."""

    def __init__(self, player: Agent[Any], seat: Seat) -> None:
        super().__init__(player, seat)
        self._check_spaces()
        self._check_rulebook(player.setup)
        self._fits = player.setup == seat.setup
        self._has_probabilities = not is_inherited(player, Agent.probabilities)

    @classmethod
    def chance_in(cls, player: Agent[Any], deterministic: bool | None) -> Chance:
        always = isinstance(player, RandomAgent)
        if has_chances(player):
            return Chance.STATED if always or samples(player, deterministic) else Chance.NONE
        return Chance.HIDDEN if always or player.sampled else Chance.NONE

    def choose(self, observations: Array, games: Ints | None) -> Ints:
        actions = self.player.choose(self._fitted(observations))
        return self._checked_actions(actions, len(observations))

    def chances(self, observations: Array, games: Ints | None) -> Floats:
        if self._has_probabilities:
            masks = self.seat.setup.allowed(observations)
            return self._checked_chances(self.player.probabilities(observations), masks)
        chances: Floats = self.player.chances(self._fitted(observations))
        return chances

    def forget(self, games: Ints) -> None:
        """It remembers nothing."""

    def _fitted(self, observations: Array) -> Array:
        """An agent that was made for fewer lives, say, has a narrower space."""
        if self._fits:
            return observations
        return checked_observations(observations, self.player.observation_space, "this agent")[0]


class Turn(NamedTuple):
    """A batch, as a player's `predict` is shown it."""

    seen: Any
    masks: Bools
    starts: Bools

    def part(self, rows: Ints) -> "Turn":
        if isinstance(self.seen, dict):
            seen = {key: values[rows] for key, values in self.seen.items()}
        else:
            seen = self.seen[rows]
        return Turn(seen, self.masks[rows], self.starts[rows])


class PredictAdapter(Adapter):
    """Any player with a `predict` of its own. If that gives a state, it is kept game by game."""

    def __init__(self, player: Any, seat: Seat) -> None:
        super().__init__(player, seat)
        self._check_spaces()
        if isinstance(player, Agent):
            self._check_rulebook(player.setup)
        self._takes = keywords_of(player.predict, _PREDICT_KEYWORDS, any_keyword=True)
        self._deterministic = not samples(player, seat.deterministic)
        self._recurrent = False
        self._states: dict[int, Any] = {}
        """By each game that has begun."""

    @classmethod
    def chance_in(cls, player: Any, deterministic: bool | None) -> Chance:
        offered = callable(getattr(player, "probabilities", None))
        in_force = depth_of(player, "probabilities") <= depth_of(player, "predict")
        stated = offered and in_force and samples(player, deterministic)
        return Chance.STATED if stated else Chance.HIDDEN

    def choose(self, observations: Array, games: Ints | None) -> Ints:
        turn = self._turn(observations, games)
        if not self._recurrent:
            actions, state = self._predict(turn, None)
            if state is None:
                return actions
            self._recurrent = True
        if games is None:
            raise self._remembers()
        # The layout of its state is its own affair, so it is asked about one game at a time.
        actions = np.empty(len(games), np.int64)
        for row, game in enumerate(games.tolist()):
            rows = np.array([row])
            actions[rows], self._states[game] = self._predict(turn.part(rows), self._states[game])
        return actions

    def chances(self, observations: Array, games: Ints | None) -> Floats:
        turn = self._turn(observations, games)
        ask = self.player.probabilities
        masks = dict.fromkeys(keywords_of(ask, ["action_masks"], any_keyword=True), turn.masks)
        return self._checked_chances(ask(turn.seen, **masks), turn.masks)

    def forget(self, games: Ints) -> None:
        for game in games.tolist() if self._states else ():
            self._states.pop(game, None)

    def _turn(self, observations: Array, games: Ints | None) -> Turn:
        """Call it once a move, since wrappers step as they show."""
        if games is None:
            if self._recurrent or self.seat.view.remembers:
                raise self._remembers()
            numbers = np.zeros(len(observations), np.int64)
            starts = np.ones(len(observations), np.bool_)
        else:
            numbers = games
            starts = np.array([game not in self._states for game in games.tolist()], np.bool_)
            self._states |= dict.fromkeys(games[starts].tolist())
        seen, masks = self.seat.view.show(observations, numbers, starts)
        return Turn(seen, masks, starts)

    def _predict(self, turn: Turn, state: Any) -> tuple[Ints, Any]:
        offered = {
            "state": state,
            "episode_start": turn.starts,
            "deterministic": self._deterministic,
            "action_masks": turn.masks,
        }
        answer = self.player.predict(turn.seen, **{name: offered[name] for name in self._takes})
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise GuessGymError(f"the {self.seat.role}'s predict must return (actions, state)")
        actions = self._checked_actions(answer[0], len(turn.masks))
        return actions, answer[1] if "state" in self._takes else None

    def _remembers(self) -> RemembersError:
        return RemembersError(
            f"the {self.seat.role} remembers earlier turns, so it cannot be asked about a "
            "position alone, as a solver does; use evaluate for its figures"
        )


def samples(player: object, deterministic: bool | None) -> bool:
    """Whether it is to play by its chances. Unless it is told, the player says so itself."""
    if deterministic is None:
        return getattr(player, "sampled", False) is True
    return not deterministic


def is_inherited(player: object, method: Any) -> bool:
    """Whether the player answers by this very method, and not by one of its own of that name."""
    bound = getattr(player, method.__name__, None)
    return inspect.ismethod(bound) and bound.__func__ is method and bound.__self__ is player


def keywords_of(function: Any, offered: Collection[str], any_keyword: bool = False) -> set[str]:
    """Those that `function` names; all, if it has `**keywords` and `any_keyword` counts that."""
    parameters = inspect.signature(function).parameters
    takes_all = any_keyword and any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return {name for name in offered if takes_all or name in parameters}
