"""The `learning` part of a game's description."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from ...envs.arrays import Array
from ...envs.core.engine import Options, Setup
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from .metadata import Metadata, SetupFacts
from .network import FlatNetwork, Network, sizes_of

__all__ = ["Learning"]

Weigh = Callable[[Array], Array]
"""From observations to each action's chance, or to a flag on the one that is taken."""


class HeldOut(NamedTuple):
    """Changes to a training's arguments that keep its validation apart."""

    training: Options = MappingProxyType({})
    validation: Options = MappingProxyType({})
    every_case: bool = False
    """Whether validation plays all its cases, however many they are."""
    split: str | None = None
    """What validation plays, in a few words, where that is not the training's split."""


class Learning:
    """What training and policies ask about a game. As it stands, it serves any game."""

    networks: ClassVar[tuple[type[Network[Any]], ...]] = (FlatNetwork,)
    """The first is the default."""
    ignored_columns = 0
    """How many numbers at the end of an observation the flat network does not see."""
    teacher: ClassVar[str | None] = None
    """The default for a warm start, where that is not the game's reference agent."""
    own_teachers: ClassVar[Mapping[str, str]] = {}
    """Teachers that are no agents, each with the "module:name" of its warm start."""

    def facts(self, setup: Any) -> dict[str, Any]:
        """The fields of a policy's metadata that follow from the game."""
        sizes, kind = sizes_of(setup.observation_space).tolist(), type(setup).__name__
        return {"setup": SetupFacts(kind=kind, sizes=sizes, actions=setup.action_count)}

    def trained_setup(self, metadata: Metadata, setup: Any, origin: str) -> Any:
        """The setup that a policy's network was made for; an error if it cannot play in `setup`."""
        if metadata.setup != Learning.facts(self, setup)["setup"]:
            raise GuessGymError(
                f"{origin} is a policy for {metadata.game}, with other observations or actions"
            )
        return setup

    def play(self, weigh: Weigh, seen: Array, trained: Any, setup: Any) -> Array:
        """The weight of each action in `setup`, from a `weigh` that knows only `trained`."""
        return weigh(seen)

    def without_test_cases(self, engine: Any) -> Options:
        """Changes to the arguments that keep what is listed for testing out of a training."""
        return {}

    def validation_words(self, engine: Any, old_rules: bool) -> int:
        """How many to hold out where the config does not say; see `Checkpoint.old_rules`."""
        return 0

    def hold_out(self, engine: Any, size: int) -> HeldOut:
        """`size` is the number of validation words."""
        if size:
            raise GuessGymError(f"{engine.game.name} has no words to hold out")
        return HeldOut()


def learning_of(game: GameSpec) -> Learning:
    return Learning() if game.learning is None else game.part("learning")()


def require_one_rulebook(setups: Iterable[Setup]) -> None:
    """One network cannot learn from games whose actions or observations mean different things."""
    first, *rest = (setup.rulebook for setup in setups)
    if any(rulebook != first for rulebook in rest):
        raise GuessGymError(
            "the games of one model must share their alphabet, or their board and rules; "
            "to learn from several boards, use guessgym/GuessWhoBoards-v0 with boards=[...]"
        )
