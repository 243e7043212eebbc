"""The player that asks the fewest trait questions on average, and its tree."""

from typing import Any

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from .solvers.limits import solving_for
from .solvers.sets import as_sets
from .solvers.trees import shortest_trees
from .strategy import SearchStrategy


def question_tree(setup: GuessWhoSetup) -> dict[str, Any]:
    """`optimal`'s tree: {"question": label, "yes": tree, "no": tree}, or {"name": character}."""
    board = setup.trait_board
    with solving_for("optimal"):
        trees = shortest_trees(board)
    traits: list[int] = as_sets(board.has.T).tolist()

    def grow(standing: int) -> dict[str, Any]:
        if standing.bit_count() == 1:
            return {"name": board.names[standing.bit_length() - 1]}
        question = trees.question(standing)
        yes = standing & traits[question]
        label = setup.action_labels[setup.trait_actions[question]]
        return {"question": label, "yes": grow(yes), "no": grow(standing ^ yes)}

    return grow((1 << len(board)) - 1)


class Optimal(SearchStrategy):
    """Follows the tree of trait questions that is shortest on average, and ignores the opponent."""

    name = "optimal"

    def prefer_on(self, board: GuessWhoSetup, observations: Array) -> Ints:
        trees = shortest_trees(board.trait_board)
        sets, rows = np.unique(as_sets(board.standing(observations)), return_inverse=True)
        questions = np.array([trees.question(standing) for standing in sets.tolist()], np.int64)
        return board.trait_actions[questions[rows]]
