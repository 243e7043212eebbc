"""Guess Who players, and exact figures about them."""

from .best_response import BestResponse
from .equilibrium import Equilibrium
from .exact import AGENTS, Ceiling, ceiling, game_value, mean_questions, win_chance
from .optimal import Optimal, question_tree
from .simple import BinarySearch, Greedy, GreedyStatic, Naive
from .solvers.limits import BoardTooHardError

__all__ = [
    "AGENTS",
    "BestResponse",
    "BinarySearch",
    "BoardTooHardError",
    "Ceiling",
    "Equilibrium",
    "Greedy",
    "GreedyStatic",
    "Naive",
    "Optimal",
    "ceiling",
    "game_value",
    "mean_questions",
    "question_tree",
    "win_chance",
]
