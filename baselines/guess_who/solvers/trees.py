"""The tree of trait questions that is shortest on average, by branch and bound."""

from functools import cache

from ....envs.guess_who.board import Board
from .limits import BoardTooHardError, Budget, check_characters, once_a_process
from .sets import as_sets

MOST_STEPS = 20_000_000
_STEPS_A_SPLIT = 10


@cache
def _least_cost(size: int, widest: int) -> int:
    """What no tree beats where no question splits off more than `widest` characters."""
    if size == 1:
        return 0
    parts = range(1, min(widest, size // 2) + 1)
    return size + min(_least_cost(part, part) + _least_cost(size - part, widest) for part in parts)


def _new_budget() -> Budget:
    return Budget(MOST_STEPS, "steps of search for the shortest tree")


class ShortestTrees:
    """A set's cost is the number of questions that its characters take in all."""

    def __init__(self, board: Board) -> None:
        check_characters(board)
        self._traits: list[int] = as_sets(board.has.T).tolist()
        self._floors: dict[int, int] = {}
        self._solved: set[int] = set()
        self._questions: dict[int, int] = {}
        self._grow((1 << len(board)) - 1, _new_budget())

    def question(self, standing: int) -> int:
        """The first trait that opens a shortest tree."""
        if standing not in self._questions:
            try:
                self._grow(standing, _new_budget())
            except BoardTooHardError:  # Only off the tree, where a refusal would end a game.
                unevenness = [
                    abs(2 * (standing & trait).bit_count() - standing.bit_count())
                    for trait in self._traits
                ]
                self._questions[standing] = unevenness.index(min(unevenness))
        return self._questions.get(standing, 0)

    def cost(self, standing: int) -> tuple[int, bool]:
        """The set's least cost; or, with False, what `question` attains where that is unproven."""
        size = standing.bit_count()
        try:
            return self._cost(standing, size * size, _new_budget()) if size else 0, True
        except BoardTooHardError:
            yes = standing & self._traits[self.question(standing)]
            return size + self.cost(yes)[0] + self.cost(standing ^ yes)[0], False

    def _grow(self, standing: int, budget: Budget) -> None:
        size = standing.bit_count()
        if size < 2 or standing in self._questions:
            return
        cost = self._cost(standing, size * size, budget)
        for question, trait in enumerate(self._traits):
            yes = standing & trait
            if 0 != yes != standing and self._split_cost(standing, yes, cost + 1, budget) == cost:
                self._grow(yes, budget)
                self._grow(standing ^ yes, budget)
                self._questions[standing] = question
                return

    def _floor(self, standing: int) -> int:
        size = standing.bit_count()
        return self._floors.get(standing) or _least_cost(size, size)

    def _split_cost(self, standing: int, part: int, cutoff: int, budget: Budget) -> int:
        """As `_cost`, given that the first question separates `part` from the rest."""
        rest, size = standing ^ part, standing.bit_count()
        rest_floor = self._floor(rest)
        spent = size + self._cost(part, cutoff - size - rest_floor, budget)
        if spent + rest_floor >= cutoff:
            return spent + rest_floor
        return spent + self._cost(rest, cutoff - spent, budget)

    def _cost(self, standing: int, cutoff: int, budget: Budget) -> int:
        """Exact where below `cutoff`, and otherwise a lower bound of at least `cutoff`."""
        floor = self._floor(standing)
        if standing.bit_count() <= 3 or floor >= cutoff or standing in self._solved:
            return floor
        parts = {standing & trait for trait in self._traits} - {0, standing}
        budget.spend(len(self._traits) + _STEPS_A_SPLIT * len(parts))
        smaller = {min(part, standing ^ part, key=int.bit_count) for part in parts}
        most_even_first = sorted(smaller, key=int.bit_count, reverse=True)
        floor = max(floor, _least_cost(standing.bit_count(), most_even_first[0].bit_count()))
        best = max(cutoff, floor)
        for part in most_even_first:
            if best == floor:
                break
            best = min(best, self._split_cost(standing, part, best, budget))
        self._floors[standing] = best
        if best < cutoff:
            self._solved.add(standing)
        return best


@once_a_process
def shortest_trees(board: Board) -> ShortestTrees:
    return ShortestTrees(board)
