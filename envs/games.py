"""A batch of games of one kind: the engine under every API shell."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar, cast

import numpy as np
from gymnasium import Space

from .arrays import Array, Bools, Floats, Ints, Masks, as_array
from .chance import Chance
from .compiled import kernel
from .errors import GuessGymError, one_of, quoted

if TYPE_CHECKING:
    from PIL.Image import Image

Options = Mapping[str, Any]


class Setup(Protocol):
    """What the players know before a game starts."""

    @property
    def action_count(self) -> int: ...

    @property
    def observation_space(self) -> Space[Any]: ...

    @property
    def rulebook(self) -> object:
        """Equal where actions and observations mean the same."""

    def allowed(self, observations: Array) -> Bools: ...


AnySetup = TypeVar("AnySetup", bound=Setup)


class Games(ABC, Generic[AnySetup]):
    """A finished game stays as it ended, ignoring actions, until it is dealt again."""

    def __init__(self, count: int, setup: AnySetup) -> None:
        self.count = count
        self.setup = setup
        self.chance = Chance(count)
        self.terminated = np.zeros(count, np.bool_)
        self.truncated = np.zeros(count, np.bool_)
        self.won = np.zeros(count, np.bool_)

    @classmethod
    def argument_names(cls) -> list[str]:
        kinds = (kind for kind in reversed(cls.mro()) if issubclass(kind, Games))
        parameters = (p for kind in kinds for p in inspect.signature(kind).parameters.values())
        return list(dict.fromkeys(p.name for p in parameters if p.kind is p.KEYWORD_ONLY))

    @classmethod
    def check_names(cls, arguments: Options) -> None:
        if arguments:
            names = cls.argument_names()
            for name in arguments:
                one_of("argument", name, names)

    @classmethod
    def from_arguments(cls, count: int, arguments: Options) -> Self:
        """Like the constructor, with a clear error for a misspelt argument."""
        cls.check_names(arguments)
        return cls(count, **arguments)

    @property
    def over(self) -> Bools:
        return self.terminated | self.truncated

    @abstractmethod
    def deal(self, games: Ints, options: Options | None = None) -> None:
        """Start these games afresh. Options that the game does not know are ignored."""

    @abstractmethod
    def play(self, actions: Ints) -> Floats:
        """Take an action in every game, as `checked_actions` returns them; gives the rewards."""

    @abstractmethod
    def pass_turn(self) -> Floats:
        """Waste a turn in every game, as a masked action would; gives the rewards."""

    @abstractmethod
    def observations(self) -> Array:
        """A new array, a row a game."""

    @abstractmethod
    def masks(self) -> Masks:
        """A new array, a row a game."""

    @abstractmethod
    def scores(self) -> dict[str, Ints]:
        """The counts that a finished game reports."""

    def remarks(self) -> dict[str, Array]:
        """Text for the info of this step, as object arrays with None for no remark."""
        return {}

    @abstractmethod
    def secrets(self, game: int) -> dict[str, Any]:
        """What may be told once the game is over."""

    @abstractmethod
    def text(self, game: int) -> str: ...

    @abstractmethod
    def picture(self, game: int) -> "Image": ...


def checked_actions(actions: object, count: int, action_count: int, whose: str = "") -> Ints:
    """Actions in the one form that the kernels take, which check no bounds themselves."""
    # A single environment's usual case, for which NumPy's checks cost as much as the rules.
    if count == 1 and type(actions) in (int, np.int64) and 0 <= cast(int, actions) < action_count:
        return np.array([actions], np.int64)
    given = as_array(f"{whose}actions", actions)
    if given.dtype.kind not in "iu":
        raise GuessGymError(f"{whose}actions must be whole numbers, not {quoted(actions)}")
    if given.size != count:
        raise GuessGymError(f"expected {count:,} {whose}action(s), not shape {given.shape}")
    checked = given.astype(np.int64).ravel()
    if _any_outside(checked, action_count):
        outside = given[(given < 0) | (given >= action_count)].ravel()[0]
        raise GuessGymError(
            f"{whose}action {outside} is outside the action space, 0 to {action_count - 1}"
        )
    return checked


@kernel
def _any_outside(actions: Ints, action_count: int) -> bool:
    found = 0
    for index in range(len(actions)):
        found += (actions[index] < 0) | (actions[index] >= action_count)
    return found > 0


def checked_options(options: object) -> Options:
    if options is not None and not isinstance(options, Mapping):
        raise GuessGymError(f"options must be a dictionary, not {quoted(options)}")
    return options or {}


def per_game(name: str, value: Any, games: Ints, count: int, depth: int = 0) -> list[Any]:
    """Spread a reset option: one value for all games, or a list with a value for each.

    `depth` is 1 where a single value is itself a sequence.
    """
    probe = value
    for _ in range(depth + 1):
        if not isinstance(probe, list | tuple | np.ndarray) or len(probe) == 0:
            return [value] * len(games)
        probe = probe[0]
    if len(value) != count:
        raise GuessGymError(f"option {name!r} has {len(value):,} values for {count:,} game(s)")
    return [value[game] for game in games]
