"""A batch of games of one kind: the engine under every API shell."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
from gymnasium import Space

from ..arrays import Array, Bools, Floats, Ints, Masks, as_array
from ..compiled import kernel
from ..errors import GuessGymError, GuessGymWarning, did_you_mean, one_of, quoted
from .streams import RandomStreams

if TYPE_CHECKING:
    from PIL.Image import Image

    from .spec import GameSpec

Options = Mapping[str, Any]
Move = int | str
PASS, WAIT = -1, -2


class Setup(ABC):
    """What the players know before a game starts. Write it as a frozen dataclass."""

    @property
    @abstractmethod
    def action_count(self) -> int:
        """Actions are the numbers below this."""

    @property
    @abstractmethod
    def observation_space(self) -> Space[Any]:
        """Of one game: a flat MultiDiscrete or MultiBinary."""

    def allowed(self, observations: Array) -> Bools:
        """The action masks, which follow from the observations."""
        return np.ones((*observations.shape[:-1], self.action_count), np.bool_)

    @property
    def action_labels(self) -> Sequence[str]:
        """Each action, as a person reads it."""
        return [str(action) for action in range(self.action_count)]

    @property
    def names(self) -> Sequence[str]:
        """The text that the names of cases are made of."""
        return self.action_labels

    @property
    def rulebook(self) -> object:
        """Equal where actions and observations mean the same."""
        return self

    def word_lists(self) -> "WordLists":
        """For telling whether a player has met the words that it is tested on."""
        return WordLists()


class WordLists(NamedTuple):
    played: Sequence[str] = ()
    """Those that a training in these games meets."""
    known: Sequence[str] = ()
    """Those that an agent may learn from."""
    tested: Sequence[str] = ()
    """Those in play that are meant to be unseen."""


class FileArgument(NamedTuple):
    """An engine's argument that may be the path of a user's file."""

    is_name: Callable[[str], bool]
    load: Callable[[Any, Options], Any]
    """From its value and all arguments as given, to an object with a `digest` that it takes too."""
    bundled: Collection[str]
    lists_files: bool = False
    """Whether a list holds names and paths, and not the content itself."""


AnySetup = TypeVar("AnySetup", bound=Setup)


class Engine(ABC, Generic[AnySetup]):
    """The rules of a game, over a batch of `count` games.

    The constructor's keyword-only arguments are the environment's. All chance comes from
    `streams`. A game that is `over`, by its rules or by a time limit from outside, stays as it
    ended and ignores actions until it is dealt again.
    """

    files: ClassVar[Mapping[str, FileArgument]] = {}
    player_argument: ClassVar[str | None] = None
    """The argument that says who plays the other side, where there is a choice."""
    reset_options: ClassVar[Collection[str]] = ()
    """Those that `deal` knows, so that a misspelt one gets a warning."""

    game: "GameSpec"
    arguments: Options

    def __init__(self, count: int, setup: AnySetup) -> None:
        self.count = count
        self.setup = setup
        self.streams = RandomStreams(count)
        self.terminated = np.zeros(count, np.bool_)
        self.truncated = np.zeros(count, np.bool_)
        self.won = np.zeros(count, np.bool_)

    @classmethod
    def argument_names(cls) -> list[str]:
        """The environment's arguments."""
        return list(_defaults(cls))

    @classmethod
    def default_of(cls, name: str) -> Any:
        """An argument's default; None where the game has no such argument."""
        return _defaults(cls).get(name)

    @classmethod
    def for_scoring(cls, arguments: Options) -> dict[str, Any]:
        """The arguments, with any defaults that differ where a player is being judged."""
        return dict(arguments)

    @classmethod
    def check_names(cls, arguments: Options) -> None:
        """Raise for an argument that the game does not take."""
        for name in arguments:
            one_of("argument", name, _defaults(cls))

    @property
    def over(self) -> Bools:
        """Which games have ended."""
        return self.terminated | self.truncated

    @abstractmethod
    def deal(self, games: Ints, options: Options | None = None) -> None:
        """Start the games with these numbers afresh. Unknown options are ignored."""

    def deal_positions(self, games: Ints, positions: Array) -> None:
        """Start `games[i]` where the player sees `positions[i]`, which lies in the space.

        What is hidden is drawn afresh, from what a player may know. If any of them cannot arise
        or ends the game, this raises `GuessGymError` and starts none.
        """
        raise self._lacks("way to start at a position")

    @abstractmethod
    def play(self, actions: Ints) -> Floats:
        """Take a checked action in every game; gives the rewards."""

    @abstractmethod
    def observations(self) -> Array:
        """A new array, a row a game."""

    @abstractmethod
    def scores(self) -> Ints:
        """A new array of each game's count of what the description calls its `score`."""

    def masks(self) -> Masks:
        """A new array, a row a game."""
        return self.setup.allowed(self.observations()).astype(np.int8)

    def play_moves(self, moves: Sequence[Move]) -> Floats:
        """Like `play`, for text players.

        `PASS` wastes a game's turn, `WAIT` leaves it untouched, and text guesses the whole secret.
        """
        raise self._lacks("way to pass a turn")

    def case_count(self) -> int:
        """How many different deals there are, for playing each once."""
        raise self._lacks("list of cases, so it needs episodes")

    def case_options(self, cases: range) -> Options:
        """The options with which `deal` starts these cases, one a game."""
        raise self._lacks("list of cases, so it needs episodes")

    def case_weights(self) -> Floats | None:
        """In proportion to each case's chance of being dealt; None where all are as likely."""
        return None

    def case_names(self) -> list[str]:
        """What each game was dealt, as text."""
        return [" / ".join(map(str, self.secrets(game).values())) for game in range(self.count)]

    def secrets(self, game: int) -> dict[str, Any]:
        """What may be told once the game is over."""
        return {}

    def remarks(self) -> dict[str, Array]:
        """Text for the info of this step, as object arrays with None for no remark."""
        return {}

    def text(self, game: int) -> str:
        """The position, for the "ansi" render mode."""
        raise self._lacks("text to render")

    def picture(self, game: int) -> "Image":
        """The position, for the "rgb_array" and "human" render modes."""
        raise self._lacks("picture")

    @property
    def opponent(self) -> Any:
        """The player that the agent races, if any. In a race only winning counts."""
        return None

    def other_side(self) -> dict[str, Any]:
        """Who the agent faces, as keywords for the agents that take them. Never a secret."""
        return {}

    def loaded_arguments(self) -> dict[str, Any]:
        """Arguments as they were read or built, so that other batches need not do it again."""
        return {}

    def batch(self, count: int) -> Self:
        """Another batch of the same game, not yet dealt."""
        return cast(
            Self, self.game.make_engine(count, {**self.arguments, **self.loaded_arguments()})
        )

    def _lacks(self, what: str) -> GuessGymError:
        return GuessGymError(f"{self.game.name} has no {what}")


@cache
def _defaults(engine: type) -> dict[str, Any]:
    kinds = (kind for kind in reversed(engine.mro()) if issubclass(kind, Engine))
    parameters = (p for kind in kinds for p in inspect.signature(kind).parameters.values())
    return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def checked_actions(actions: object, count: int, action_count: int, whose: str = "") -> Ints:
    """Actions in the one form that the kernels take, which check no bounds themselves."""
    # A single environment's usual case, for which NumPy's checks cost as much as the rules.
    if count == 1 and type(actions) in (int, np.int64) and 0 <= cast(int, actions) < action_count:
        return np.array([actions], np.int64)
    given = as_array(f"{whose}actions", actions)
    if given.dtype.kind not in "iu":
        raise GuessGymError(f"{whose}actions must be whole numbers, not {quoted(actions)}")
    if given.size != count or given.squeeze().ndim > 1:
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


def checked_observations(observation: Any, space: Any, whose: str) -> tuple[Array, tuple[int, ...]]:
    """One or a batch, as a new batch in the space's dtype; and the shape of an answer to each."""
    if isinstance(observation, Mapping):  # PettingZoo's form, or RLlib's.
        observation = observation.get("observation", observation.get("observations", ()))
    given = as_array("the observation", observation)
    if given.ndim not in (1, 2) or given.shape[-1:] != space.shape:
        raise GuessGymError(
            f"{whose} takes observations of shape {space.shape}, or a batch of them, "
            f"not {given.shape}; was it made for another environment?"
        )
    if not _lies_in(space, given):  # Kernels index with these values and check no bounds.
        raise GuessGymError("the observation has values outside the observation space")
    return np.array(given, dtype=space.dtype, order="C", ndmin=2), given.shape[:-1]


def _lies_in(space: Any, given: Array) -> bool:
    whole = given.dtype.kind in "biu" or (
        given.dtype.kind == "f" and (given == given.round()).all()
    )
    return bool(whole and ((given >= 0) & (given < getattr(space, "nvec", 2))).all())


def checked_options(options: object, known: Collection[str]) -> Options:
    """Other libraries pass options of their own, so only a near miss of one of ours is a slip."""
    if options is not None and not isinstance(options, Mapping):
        raise GuessGymError(f"options must be a dictionary, not {quoted(options)}")
    for name in options or ():
        if name not in known and (hint := did_you_mean(str(name).lower(), known, 0.75)):
            warnings.warn(f"ignored the reset option {quoted(name)}{hint}", GuessGymWarning, 3)
    return {
        name: value.item() if isinstance(value, np.ndarray) and not value.ndim else value
        for name, value in (options or {}).items()
    }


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
