"""A game's description, and the register of games. Importing this loads none of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import gymnasium as gym

from ..errors import GuessGymError, no_optimum, quoted, unknown
from .conditions import as_typed, in_short

GAMES: dict[str, "GameSpec"] = {}
_RANDOM = "guessgym.baselines.agent:Uniform"


@dataclass(frozen=True, eq=False, kw_only=True)
class GameSpec:
    """All that shared code asks about a game.

    Each part from `engine` down is an object, or a "module:name" that is loaded on first use.
    """

    name: str
    """On the command line and in configs."""
    env_id: str
    score: str
    """What the engine counts in a game, as a plural noun. Results call it `mean_` and this."""
    higher_is_better: bool = False
    stated: tuple[str, ...] = ()
    """The arguments that are named beside every result, even at their defaults."""
    reference: str | None = None
    """The agent that gaps are measured from, where `scoring` does not choose one."""
    policies: Mapping[str, Path] = field(default_factory=dict)
    """The policy files that ship with the game, by name."""
    env: str = "guessgym.envs.core.env:GameEnv"
    vector_env: str = "guessgym.envs.core.vector:GameVectorEnv"
    engine: Any
    """A subclass of `Engine`."""
    agents: Any = field(default_factory=dict)
    """By name, the classes or functions that make an agent from a setup."""
    scoring: Any = "guessgym.baselines.scoring:Scoring"
    """What an experiment measures and shows."""
    solver: Any = None
    """Gives exact action values: a subclass of `Solver`, or what makes one from an engine."""
    learning: Any = None
    """The game's own networks and teachers."""
    text: Any = None
    """Its prompts, and how replies are read."""
    play: Any = None
    """How a person plays it."""
    advice: Any = None
    """Ranks the moves of a position that a person types."""
    added_agents: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    load_player: ClassVar[Callable[..., Any]]
    """From a name or path and a setup. The package supplies it, since players live above envs."""

    def part(self, name: str) -> Any:
        """One of the parts, loaded; an error where the game lacks it."""
        if (part := getattr(self, name)) is None:
            raise GuessGymError(f"{self.name} has no {name} part in its description")
        return _loaded(part)

    def make_engine(self, count: int, arguments: Mapping[str, Any]) -> Any:
        """A batch of `count` games, with a clear error for a misspelt argument."""
        kind = self.part("engine")
        kind.check_names(arguments)
        engine = kind(count, **arguments)
        engine.game, engine.arguments = self, arguments
        return engine

    def conditions(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """What is played, fit for JSON: the `stated` arguments, and any that is not the default."""
        default_of = self.part("engine").default_of
        shown = {name: default_of(name) for name in self.stated}
        for name, value in arguments.items():
            short = in_short(value)
            if name in shown or short != default_of(name):
                shown[name] = short
        return shown

    def caption(self, arguments: Mapping[str, Any]) -> str:
        """The same as a line, such as "hangman: words=brown, split=train, lives=6"."""
        shown = [f"{name}={as_typed(value)}" for name, value in self.conditions(arguments).items()]
        return f"{self.name}: {', '.join(shown)}" if shown else self.name

    def solver_for(self, engine: Any) -> Any:
        """A new `Solver` for games like those of `engine`; an error where no optimum is known."""
        if self.solver is None:
            raise no_optimum(f"in {self.name}", "its description has no solver")
        return self.part("solver")(engine)

    def baselines(self) -> dict[str, Any]:
        """What makes each named agent, the shipped policies aside."""
        return {name: _loaded(factory) for name, factory in self._factories().items()}

    def _factories(self) -> dict[str, Any]:
        own: dict[str, Any] = self.part("agents") | self.added_agents
        return own if "random" in own else own | {"random": _RANDOM}

    def agent_names(self) -> list[str]:
        """The baselines, then the shipped policies."""
        return list(self._factories() | dict(self.policies))

    def describe(self, agent: str) -> str:
        """A line about one of the named agents: the first of its docstring."""
        if agent in self.policies:
            return "A learned policy that ships with the game."
        return first_line(self.baselines()[agent]) if agent in self.agent_names() else ""

    def needs_of(self, opponent: object) -> dict[str, Any]:
        """The arguments that naming this opponent switches on, as its class's `needs` states."""
        named = isinstance(opponent, str) and self.part("agents").get(opponent)
        return getattr(named, "needs", {})

    def opponent(self, source: Any, setup: Any) -> Any:
        """The opponent with this name or path."""
        return self.load_player(source, setup, role="opponent")

    def __reduce__(self) -> tuple[Any, ...]:
        return find_game, (self.name,)


def first_line(factory: Any) -> str:
    """Of its own docstring, and not of one that it inherits."""
    return (factory.__doc__ or "").strip().partition("\n")[0]


def _loaded(part: Any) -> Any:
    return resolve_name(part) if isinstance(part, str) else part


class CarriesGame:
    """Work whose `game` is pickled whole, for a worker that has not run the user's script."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"game": vars(vars(self)["game"])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields = dict(state["game"])
        added = fields.pop("added_agents")
        if fields["name"] not in GAMES:
            register_game(GameSpec(**fields))
        GAMES[fields["name"]].added_agents.update(added)
        vars(self).update(state, game=GAMES[fields["name"]])


def register_game(spec: GameSpec) -> None:
    """Add a game to Gymnasium, `evaluate`, `train`, experiments and the command line."""
    if not isinstance(spec, GameSpec):
        raise GuessGymError(f"register_game takes a GameSpec, not {quoted(spec)}")
    for game in GAMES.values():
        if game is not spec and (game.name == spec.name or game.env_id == spec.env_id):
            raise GuessGymError(f"{game.name} ({game.env_id}) is registered already")
    if spec.env_id not in gym.registry:
        kwargs = {"game": spec.name} if spec.env == GameSpec.env else {}
        gym.register(spec.env_id, spec.env, vector_entry_point=spec.vector_env, kwargs=kwargs)
    GAMES[spec.name] = spec


def register_agent(game: str, name: str, factory: Callable[..., Any] | str) -> None:
    """Give a game another named agent. `factory`, or its "module:name", makes one from a setup."""
    spec = find_game(game)
    if name in spec.agent_names():
        raise GuessGymError(f"{spec.name} has an agent called {quoted(name)} already")
    spec.added_agents[name] = factory


def find_game(name_or_id: str) -> GameSpec:
    """The game with this command-line name or Gymnasium id."""
    given = str(name_or_id).rpartition(":")[2]
    for game in GAMES.values():
        if given in (game.name, game.env_id):
            return game
    ids = [game.env_id for game in GAMES.values()]
    raise unknown("game", name_or_id, ids if "-v" in given else GAMES)
