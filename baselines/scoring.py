"""What an experiment measures and shows in a game. A game's own subclass adds to it."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from ..envs.arrays import Array, Bools, Floats, Ints
from .cards import Card, Mistake

WIN_RATE = "win_rate"
REGRET = "mean_regret"


class Figure(NamedTuple):
    """A mean over episodes."""

    heading: str
    measure: Callable[[Bools, Array], Array]
    """From the episodes' wins and scores."""
    most: float = 1
    group: int | None = None
    """Only the episodes of this group count."""


class Curve(NamedTuple):
    caption: str
    x_label: str
    y_label: str
    points: Mapping[int, Figure]


@dataclass(frozen=True)
class ReplayStep:
    """One move of a replay, and what came of it."""

    action: str
    answer: bool
    position: str


def wins(won: Bools, scores: Array) -> Array:
    return won


class Scoring:
    """What an experiment measures in games like those of `engine`, and against what."""

    bounds: Mapping[str, str] = MappingProxyType({})
    """The rows of a table that are no player, each with the kind of reference that it is."""
    solved_players: Collection[str] = ()
    """The references that search for the most reward, and so aim at `measure` and no other."""
    most = math.inf
    """The highest score."""
    unseen = False
    """Whether the cases stand for all that are like them, and so are only a sample."""
    sample_of = "words"
    """What its unseen cases or its levels are, as a plural noun."""
    grouped_by: str | None = None
    """What `group` tells apart, where a review should show it."""

    def __init__(self, engine: Any) -> None:
        self.engine = engine
        self.setup = engine.setup
        self.score = f"mean_{engine.game.score}"
        self.measure = self.score if engine.opponent is None else WIN_RATE
        """The figure that the reward pays for, which a study takes unless it sets another."""

    @classmethod
    def for_review(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """These arguments, and for those left out, any under which the optimum is known."""
        return dict(arguments)

    def references(self) -> list[str]:
        """Strongest first. The last takes any data, and those before it may refuse some."""
        return [self.engine.game.reference] if self.engine.game.reference else []

    def optimal_in(self, agent: Any) -> Collection[str]:
        """The figures in which it is proven that no player does better in these games."""
        return ()

    def bound(self, name: str, cases: list[str]) -> tuple[bool, Bools, Ints]:
        """One of `bounds`: whether it is exact, and the win and the score of each case."""
        raise NotImplementedError

    def group(self, case: str) -> int:
        """A number under 256, for figures about some of the episodes."""
        return 0

    def group_name(self, group: int) -> str:
        """As a person reads it."""
        return str(group)

    def level(self, case: str) -> str | None:
        """Where cases come in drawn sets, such as a board's games: the set of this one."""
        return None

    def all_weights(self) -> Floats | None:
        """Where `unseen` cases are drawn by weight: the weights of the cases that are like them."""
        return None

    def alike_cases(self) -> list[range]:
        """All cases, in runs on which a deterministic player plays one game; or nothing."""
        return []

    def figures(self) -> dict[str, Figure]:
        """By their columns in results.csv."""
        heading = self.score.replace("_", " ")
        return {
            WIN_RATE: Figure("wins", wins),
            self.score: Figure(heading, lambda won, scores: scores, self.most),
        }

    def columns(self) -> list[str]:
        """The figures that a table shows."""
        return [self.score, WIN_RATE]

    def curves(self) -> Iterator[Curve]:
        """Charts for the first point of each study."""
        yield from ()

    def may_show(self, case: str, observation: Array) -> bool:
        """Whether a replay or a review may spell out this game, which has reached this position."""
        return True

    def card(self, mistake: Mistake) -> Card | None:
        """How a review shows a costly move. Without one, it shows the engine's text."""
        return None

    def replay(self, ended: Any, steps: list[tuple[int, Array]]) -> tuple[list[ReplayStep], str]:
        """The moves and the ending of a batch of one, from each action and what was seen next."""
        moves = [ReplayStep(self.setup.action_labels[action], True, "") for action, _ in steps]
        outcome = "Won" if ended.won[0] else "Lost"
        return moves, f"{outcome} with {ended.scores()[0]} {ended.game.score}"
