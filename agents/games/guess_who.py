"""Learning Guess Who."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup, guess_who_setup
from ..learning import Learning
from ..policies.guess_who_network import SplitNetwork
from ..policies.metadata import BoardFacts, Metadata
from ..policies.network import FlatNetwork


class GuessWhoLearning(Learning):
    """A policy also plays where the rules offer more moves than it learned."""

    setup_type = GuessWhoSetup
    networks = SplitNetwork, FlatNetwork
    teacher = "optimal"

    def facts(self, setup: GuessWhoSetup) -> dict[str, Any]:
        board = {name: getattr(setup.board, name) for name in ("digest", "names", "traits")}
        rules = {name: getattr(setup, name) for name in ("rules", "name_questions", "combine")}
        return {"board": BoardFacts(**board, **rules)}

    def home(self, metadata: Metadata, setup: Any, origin: str) -> Any:
        if not (isinstance(setup, GuessWhoSetup) and (board := metadata.board)):
            raise GuessGymError(f"{origin} is a policy for {metadata.game}, not for this game")
        if board.digest != setup.board.digest:
            raise GuessGymError(
                f"{origin} was trained on another board, of {len(board.names)} characters and "
                f"{len(board.traits)} traits; names, traits, answers and their order must all match"
            )
        if board.name_questions and not setup.name_questions:
            raise GuessGymError(f"{origin} asks name questions; set name_questions=true")
        if board.combine > setup.combine:
            raise GuessGymError(f"{origin} asks compound questions; set combine={board.combine}")
        if board.rules == "official" and not setup.official:
            raise GuessGymError(f"{origin} names characters; set rules=official")
        return guess_who_setup(setup.board, board.rules, board.name_questions, board.combine)

    def play(self, choose: Callable[[Array], Ints], seen: Array, home: Any, setup: Any) -> Ints:
        if home is setup:
            return choose(seen)
        same, boards = _same_actions(home, setup), 3 * len(setup.board)
        asked = setup.asked(seen)[:, same[: home.question_count]]
        actions: Ints = same[choose(np.hstack([seen[:, :boards], asked]))]
        if home.official or not setup.official:
            return actions
        # It never learned to name a character, so it does that when only one is left.
        standing = setup.standing(seen)
        naming = setup.question_count + standing.argmax(axis=1)
        return np.where(standing.sum(axis=1) == 1, naming, actions)


@lru_cache(maxsize=32)
def _same_actions(home: GuessWhoSetup, setup: GuessWhoSetup) -> Ints:
    """The number that each action of `home` has in `setup`."""
    simple, questions = home.simple_question_count, home.question_count
    compound = [setup.question_for(home.traits_of(n)) for n in range(simple, questions)]
    naming = range(setup.question_count, setup.question_count + home.action_count - questions)
    return np.array([*range(simple), *compound, *naming])
