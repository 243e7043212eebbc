"""The baselines by name."""

from ...envs.guess_who.setup import GuessWhoSetup
from ..agent import Agent
from .best_response import BestResponse
from .equilibrium import Equilibrium
from .optimal import Optimal
from .simple import BinarySearch, Greedy, GreedyStatic, Naive

AGENTS: dict[str, type[Agent[GuessWhoSetup]]] = {
    "naive": Naive,
    "greedy": Greedy,
    "greedy-static": GreedyStatic,
    "optimal": Optimal,
    "binary-search": BinarySearch,
    "equilibrium": Equilibrium,
    "best-response": BestResponse,
}
