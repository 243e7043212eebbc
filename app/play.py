"""What a game gives so that a person can play it, in the terminal or in a browser."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ..agents.players import build_agent
from ..baselines.advice import Advice
from ..envs.arrays import Array, Ints
from ..envs.core.engine import Engine, Options, checked_actions
from ..envs.core.players import Actor, playing
from ..envs.core.spec import GameSpec
from ..envs.errors import GuessGymError, exited, quoted

__all__ = ["Narrator", "Page", "Play", "Session"]

ONLY_GAME = np.arange(1)

Json = dict[str, Any]
AnyEngine = TypeVar("AnyEngine", bound=Engine[Any])


class Session(ABC, Generic[AnyEngine]):
    """One game, with a person's allowances: a slip is refused instead of punished."""

    default_agent: ClassVar[str]
    """One that plays well on any list or board."""
    defaults: ClassVar[Options] = {}
    """Arguments that suit a person better than the environment's, where the game takes them."""

    def __init__(
        self, game: GameSpec, settings: Options, seed: int | None = None, sample: bool = False
    ) -> None:
        """The settings are checked here; nothing is dealt until `start`.

        With `sample`, the advisers and the opponent play by their chances.
        """
        self.game = game
        self.sampling = sample
        self._deterministic = False if sample else None
        arguments = taken_by(game, self.defaults) | game.part("engine").for_scoring(settings)
        self.engine: AnyEngine = self._engine_for(arguments)
        self.caption = game.caption(arguments)
        self.engine.streams.seed(seed, ONLY_GAME)
        # Apart from the game's own stream, so that asking for a hint changes nothing.
        self._generator = np.random.default_rng(seed)
        self._actors: dict[str, Actor] = {}
        self.lock = threading.Lock()
        self.moves_made = 0

    @property
    def over(self) -> bool:
        return bool(self.engine.over[0])

    @property
    def won(self) -> bool:
        return bool(self.engine.won[0])

    @property
    def switches(self) -> dict[str, bool]:
        """The engine's arguments that may be turned on and off during a game."""
        return {}

    @abstractmethod
    def start(self, options: Options | None = None) -> None:
        """Deal, with the options that the environment's `reset` takes."""

    @abstractmethod
    def label(self, action: int) -> str: ...

    @abstractmethod
    def action_for(self, text: str) -> int:
        """The action that a person means by this text."""

    @abstractmethod
    def verdict(self) -> str:
        """How the finished game ended, secret included."""

    @abstractmethod
    def rank(self, observation: Array) -> Advice:
        """The figures that `advise` gives."""

    @abstractmethod
    def _play(self, actions: Ints) -> None: ...

    def position(self) -> str:
        """As the terminal shows it."""
        return self.engine.text(0)

    def parts(self, action: int) -> list[int]:
        """The simple actions that a person picks to make this one."""
        return [action]

    def joined(self, parts: list[int]) -> int:
        if len(parts) != 1:
            raise GuessGymError("a move is one action")
        return parts[0]

    def checked(self, action: int) -> Ints:
        """The action as the engine takes it; an error where it would be a slip."""
        self.require_unfinished()
        actions = checked_actions(action, 1, self.engine.setup.action_count)
        if not self.engine.masks()[0, action]:
            raise GuessGymError(f"“{self.label(action)}” has been tried already")
        return actions

    def move(self, action: int) -> None:
        self._play(self.checked(action))
        self.moves_made += 1

    def switch(self, switches: Options) -> None:
        for name in switches.keys() - self.switches.keys():
            raise GuessGymError(f"{self.game.name} has no switch {quoted(name)}")
        for name, on in switches.items():
            setattr(self.engine, name, on)

    def actor(self, agent: str) -> Actor:
        """Raises where the agent is unknown, or refuses this list or board."""
        if agent not in self._actors:
            setup, other_side = self.engine.setup, self.engine.other_side()
            with blaming("agent"):
                player = build_agent(agent, self.game, setup, None, other_side)
            self._actors[agent] = Actor(playing(player, self._deterministic), setup, "agent")
        return self._actors[agent]

    def hint(self, agent: str) -> int:
        self.require_unfinished()
        return self.choice(agent, self.engine.observations())

    def choice(self, agent: str, observations: Array) -> int:
        with blaming("agent"):
            return int(self.actor(agent).act(observations, lambda: self._generator.random(1))[0])

    def require_unfinished(self) -> None:
        if self.over:
            raise GuessGymError("the game is over")

    def _engine_for(self, arguments: Options) -> Any:
        engine = self.game.make_engine(1, arguments)
        opponent = playing(engine.opponent, self._deterministic)
        if opponent is not engine.opponent:
            engine = self.game.make_engine(1, {**arguments, engine.player_argument: opponent})
            engine.arguments = arguments  # Menus and hints know the opponent by its name.
        return engine


@contextmanager
def blaming(role: str) -> Iterator[None]:
    """A player that another package registered may fail in any way, and gets one line."""
    try:
        yield
    except GuessGymError:
        raise
    except (Exception, SystemExit) as error:
        raise exited(role, error) from error


AnySession = TypeVar("AnySession", bound=Session[Any])


class Narrator(ABC, Generic[AnySession]):
    """What the terminal says about a game."""

    prompt: ClassVar[str]

    def __init__(self, session: AnySession, watched: str | None = None) -> None:
        """`watched` is the agent that plays, where a person does not."""
        self.session = session
        self.watched = watched

    def deal(self) -> None:
        self.session.start()

    @abstractmethod
    def instructions(self) -> str: ...

    @abstractmethod
    def tell(self) -> None:
        """Say what the last move brought, and show the position."""

    def offer(self) -> None:
        """Show a person what there is to choose from."""


class Page(ABC, Generic[AnySession]):
    """What a browser is told about a game. A secret leaves the server only through `state`."""

    folder: ClassVar[Path]
    """Holds templates/view.html, static/view.css and static/view.js, which exports `View`."""

    def __init__(self, sample: AnySession) -> None:
        """`sample` is the game as the command line set it up, never dealt."""
        self.sample = sample

    @abstractmethod
    def menu(self) -> Json:
        """A `title`, the `choices` for a new game by name, and whatever else never changes.

        `first` asks to be the game shown where the command line names none.
        """

    @abstractmethod
    def arguments(self, choices: Options) -> tuple[Options, Options]:
        """The arguments and the reset options that these values from the menu stand for."""

    @abstractmethod
    def state(self, session: AnySession) -> Json: ...

    def picture(self, name: str) -> bytes | None:
        """The PNG served as /games/GAME/pictures/NAME, if there is one."""
        return None


class Play(NamedTuple):
    """A description's `play` part."""

    session: type[Session[Any]]
    narrator: type[Narrator[Any]]
    page: type[Page[Any]]
    guess_secret: Callable[[GameSpec, Options, int | None, str, bool], None]
    """Given the settings, a seed, an agent and `sample`, has it guess a person's secret."""


def taken_by(game: GameSpec, settings: Options) -> dict[str, Any]:
    names = game.part("engine").argument_names()
    return {name: value for name, value in settings.items() if name in names}


def choice(
    label: str, values: list[Any], default: object, about: Options | None = None, **limits: Options
) -> Json:
    """A menu on the page. `about` explains its values.

    `other={value: [...]}` says that choosing `value` leaves only those values to the menu `other`.
    """
    menu = {"label": label, "values": values, "default": default}
    return menu | {"about": about or {}, "limits": limits}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
