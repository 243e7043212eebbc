"""The tree of trait questions that is shortest on average, by branch and bound."""

from functools import lru_cache

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.guess_who.board import Board
from ...envs.guess_who.setup import GuessWhoSetup
from .limits import Budget, check_characters
from .player import Player
from .sets import as_sets

MOST_STEPS = 10_000_000


def _balanced_cost(characters: int) -> int:
    """The total depth of a perfectly even tree, which no tree beats."""
    depth = (characters - 1).bit_length()
    return characters * (depth + 1) - (1 << depth)


class ShortestTrees:
    """A set's cost is the number of questions that its characters take in all."""

    def __init__(self, board: Board) -> None:
        check_characters("optimal", board)
        self._traits: list[int] = as_sets(board.has.T).tolist()
        self._floors = [_balanced_cost(size) for size in range(len(board) + 1)]
        self._solved: dict[int, int] = {}
        self._bounds: dict[int, int] = {}
        self._questions: dict[int, int] = {}
        # Walking the whole tree now means that no game played from the start is refused midway.
        budget = self._new_budget()
        waiting = [(1 << len(board)) - 1]
        while waiting:
            standing = waiting.pop()
            if standing.bit_count() > 1:
                yes = standing & self._traits[self.question(standing, budget)]
                waiting += [yes, standing ^ yes]

    def question(self, standing: int, budget: Budget | None = None) -> int:
        """The first trait that opens a shortest tree."""
        size = standing.bit_count()
        if size > 1 and standing not in self._questions:
            budget = budget or self._new_budget()
            cost = self._cost(standing, size * size, budget)
            self._questions[standing] = next(
                question
                for question, trait in enumerate(self._traits)
                if 0 != standing & trait != standing
                and self._split_cost(standing, standing & trait, cost + 1, budget) == cost
            )
        return self._questions.get(standing, 0)

    @staticmethod
    def _new_budget() -> Budget:
        return Budget("optimal", MOST_STEPS, "steps of search")

    def _floor(self, standing: int) -> int:
        return self._bounds.get(standing) or self._floors[standing.bit_count()]

    def _split_cost(self, standing: int, part: int, cutoff: int, budget: Budget) -> int:
        """Exact where below `cutoff`, and otherwise a lower bound of at least `cutoff`."""
        rest, size = standing ^ part, standing.bit_count()
        floor = size + self._floor(rest)
        floor += self._cost(part, cutoff - floor, budget)
        if floor >= cutoff:
            return floor
        spent = size + self._solved.get(part, self._floor(part))
        return spent + self._cost(rest, cutoff - spent, budget)

    def _cost(self, standing: int, cutoff: int, budget: Budget) -> int:
        """Exact where below `cutoff`, and otherwise a lower bound of at least `cutoff`."""
        size, floor = standing.bit_count(), self._floor(standing)
        if size <= 3 or floor >= cutoff or standing in self._solved:
            return floor
        budget.spend(len(self._traits))
        parts = {standing & trait for trait in self._traits} - {0, standing}
        smaller = {min(part, standing ^ part, key=int.bit_count) for part in parts}
        budget.spend(10 * len(parts))
        best = cutoff
        for part in sorted(smaller, key=int.bit_count, reverse=True):
            best = min(best, self._split_cost(standing, part, best, budget))
            if best == floor:
                break
        self._bounds[standing] = best
        if best < cutoff:
            self._solved[standing] = best
        return best


shortest_trees = lru_cache(maxsize=8)(ShortestTrees)


class Optimal(Player):
    """The tree with the fewest expected questions, computed from the board."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(setup)
        shortest_trees(setup.board)

    def prefer(self, observations: Array) -> Ints:
        trees = shortest_trees(self.setup.board)
        sets, rows = np.unique(as_sets(self.setup.standing(observations)), return_inverse=True)
        return np.array([trees.question(standing) for standing in sets.tolist()], np.int64)[rows]
