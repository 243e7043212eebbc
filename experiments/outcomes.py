"""What a match found: every game of it, or only their sums."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..agents.language.model import Transcript, usage
from ..envs.arrays import Array, Bools, Floats, Ints
from .ledger import Tallies

_UNTALLIED = Tallies(*np.zeros((len(Tallies._fields), 0), np.int64))


class Episodes(NamedTuple):
    """One entry an episode."""

    cases: list[str]
    """What was dealt, as the engine names it."""
    won: Bools
    scores: Ints
    """What the game counts, such as mistakes."""
    returns: Floats


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found: the means, and in `per_episode` every game."""

    per_episode: Episodes
    score_name: str
    exhaustive: bool
    seen_test_words: int
    """How many of the test words a learned policy trained on. Above 0, the result flatters it."""
    transcripts: Sequence[Transcript] = ()
    """A language model's prompts and replies, a list an episode."""
    tallies: Tallies = field(default=_UNTALLIED, repr=False)
    """More about each episode, such as its `weights` and `regrets`."""
    played: str = ""
    """The game and its arguments, as a line."""

    def mean(self, values: Array) -> float:
        """Of a number an episode, with each case weighted by its chance of being dealt."""
        weights = self.tallies.weights
        return float(np.average(values, weights=weights if len(weights) else None))

    @property
    def masked_moves(self) -> int:
        """How many moves were played although they were masked."""
        return int(self.tallies.masked.sum())

    @property
    def mean_regret(self) -> float | None:
        """The reward that a game's moves lost against best play; None without `regret=True`."""
        regrets = self.tallies.regrets
        return self.mean(regrets) if np.isfinite(regrets).any() else None

    @property
    def inexact_share(self) -> float:
        """Of the moves, whose regret comes from a search that was cut short."""
        return float(self.tallies.inexact.sum() / max(self.tallies.moves.sum(), 1))

    @property
    def usage(self) -> dict[str, Any]:
        """A language model's `replies`, how many were `unreadable`, and its tokens."""
        return usage(self.transcripts)

    @property
    def episodes(self) -> int:
        """How many games were played."""
        return len(self.per_episode.won)

    @property
    def win_rate(self) -> float:
        """The share of games won."""
        return self.mean(self.per_episode.won)

    @property
    def mean_reward(self) -> float:
        """The mean of the games' total rewards."""
        return self.mean(self.per_episode.returns)

    @property
    def mean_score(self) -> float:
        """The mean of what the game counts. `mean_` and the score's name gives it too."""
        return self.mean(self.per_episode.scores)

    @property
    def mean_mistakes(self) -> float | None:
        """None in a game that counts something else."""
        return self.mean_score if self.score_name == "mistakes" else None

    @property
    def mean_questions(self) -> float | None:
        """None in a game that counts something else."""
        return self.mean_score if self.score_name == "questions" else None

    def __getattr__(self, name: str) -> float:
        if name.startswith("mean_") and name == f"mean_{self.score_name}":
            return self.mean_score
        raise AttributeError(f"an Evaluation has no attribute {name!r}")

    def __repr__(self) -> str:
        return (
            f"Evaluation(episodes={self.episodes}, win_rate={self.win_rate:.3f}, "
            f"mean_{self.score_name}={self.mean_score:.3f}, played={self.played!r})"
        )


@dataclass
class Totals:
    """The means of a match, summed batch by batch, so that memory does not grow with its games."""

    episodes: int = 0
    moves: int = 0
    masked_moves: int = 0
    inexact_moves: int = 0
    weight: float = 0.0
    """Of all episodes. The sums below are weighted."""
    wins: float = 0.0
    scores: float = 0.0
    regrets: float = 0.0

    def add(self, batch: Evaluation) -> None:
        games, tallies = batch.per_episode, batch.tallies
        self.episodes += batch.episodes
        self.moves += int(tallies.moves.sum())
        self.masked_moves += batch.masked_moves
        self.inexact_moves += int(tallies.inexact.sum())
        self.weight += float(tallies.weights.sum())
        self.wins += float((tallies.weights * games.won).sum())
        self.scores += float((tallies.weights * games.scores).sum())
        self.regrets += float((tallies.weights * tallies.regrets).sum())

    @property
    def win_rate(self) -> float:
        return self.wins / self.weight

    @property
    def mean_score(self) -> float:
        return self.scores / self.weight

    @property
    def mean_regret(self) -> float:
        return self.regrets / self.weight

    @property
    def inexact_share(self) -> float:
        return self.inexact_moves / max(self.moves, 1)
