"""What the agents of a table are measured against, where the config does not say."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...agents.registry import ADVERSARIAL_HANGMAN, GUESS_WHO, Game
from ...baselines.guess_who import (
    BestResponse,
    BinarySearch,
    BoardTooHardError,
    Naive,
    Optimal,
    ceiling,
)
from ...baselines.guess_who.player import Player
from ...envs.games import Options
from ...envs.hangman.minimax import solve_lengths
from ...envs.hangman.observation import PLACES
from ..evaluation import Episodes, Match

MINIMAX_VALUE = "minimax value"
BEST_RESPONSE = "best-response"


def strongest(game: Game, arguments: Options, setup: Any, solitaire: bool) -> list[str]:
    """Strongest first. The last takes any list or board, and those before it may refuse one."""
    if game is GUESS_WHO:
        if not solitaire:
            return [BEST_RESPONSE, "equilibrium", "greedy"]
        return ["binary-search"] if setup.name_questions else ["optimal", "greedy"]
    if always_cheats(game, arguments):
        return [MINIMAX_VALUE]
    return ["bayes", "interpolated"] if setup.split == "test" else ["candidates"]


def always_cheats(game: Game, arguments: Options) -> bool:
    unlimited = arguments.get("cheat", True) and arguments.get("cheat_threshold") is None
    return game is ADVERSARIAL_HANGMAN and bool(unlimited)


def is_optimal(match: Match) -> bool:
    """Whether it is proven that no player does better in these games."""
    if match.game is not GUESS_WHO:
        return False
    agent, setup, opponent = match.agent, match.sample.setup, match.sample.opponent
    if opponent is None:
        return type(agent) in (BestResponse, BinarySearch if setup.name_questions else Optimal)
    if type(agent) is not BestResponse or not isinstance(opponent, Player | Naive):
        return False
    try:
        return ceiling(setup, opponent).exact
    except BoardTooHardError:
        return False


def minimax_values(match: Match) -> tuple[bool, Iterator[Episodes]]:
    """Whether every length was solved, and each episode's value or else its upper bound."""
    setup = match.sample.setup
    solved = solve_lengths(setup.pool)
    values = np.zeros(PLACES + 1, np.int64)
    values[[value.length for value in solved]] = [value.upper for value in solved]

    def scored(batch: Episodes) -> Episodes:
        mistakes = np.minimum(values[[len(word) for word in batch.cases]], setup.lives)
        return batch._replace(won=mistakes < setup.lives, scores=mistakes)

    return all(value.exact for value in solved), map(scored, match.batches())
