"""The means of a match, summed batch by batch, so that memory does not grow with its games."""

from dataclasses import dataclass

from .evaluation import Evaluation


@dataclass
class Totals:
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
