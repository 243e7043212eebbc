"""Learning Guess Who."""

from collections.abc import Callable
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
        rules = {name: getattr(setup, name) for name in ("rules", "name_questions")}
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
        if board.rules == "official" and not setup.official:
            raise GuessGymError(f"{origin} names characters; set rules=official")
        return guess_who_setup(setup.board, board.rules, board.name_questions)

    def play(self, choose: Callable[[Array], Ints], seen: Array, home: Any, setup: Any) -> Ints:
        # Name questions come last, so a policy that never knew them just does not see them.
        actions = choose(seen[:, : home.observation_space.shape[0]])
        if home.official:
            skipped: int = setup.question_count - home.question_count
            return np.where(actions >= home.question_count, actions + skipped, actions)
        if not setup.official:
            return actions
        # It never learned to name a character, so it does that when only one is left.
        standing = setup.standing(seen)
        naming = setup.question_count + standing.argmax(axis=1)
        return np.where(standing.sum(axis=1) == 1, naming, actions)
