"""Learning Guess Who."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.errors import GuessGymError
from ...envs.guess_who.boards_engine import BoardsEngine
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup, guess_who_setup
from ..policies.guess_who_counts import CountNetwork
from ..policies.guess_who_network import SplitNetwork
from ..policies.guess_who_sizes import SizeNetwork
from ..policies.learning import HeldOut, Learning, Weigh
from ..policies.metadata import BoardFacts, Metadata
from ..policies.network import FlatNetwork


class GuessWhoLearning(Learning):
    """A policy also plays where the rules offer more moves than it learned."""

    networks = SplitNetwork, CountNetwork, SizeNetwork, FlatNetwork
    teacher = "optimal"

    def facts(self, setup: GuessWhoSetup) -> dict[str, Any]:
        board = {name: getattr(setup.board, name) for name in ("digest", "names", "traits")}
        rules = {name: getattr(setup, name) for name in ("rules", "name_questions", "combine")}
        return {"board": BoardFacts(**board, **rules)}

    def trained_setup(self, metadata: Metadata, setup: Any, origin: str) -> Any:
        if _plays_any_board(metadata, setup):
            return setup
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

    def play(self, weigh: Weigh, seen: Array, trained: Any, setup: Any) -> Array:
        if trained is setup:
            return weigh(seen)
        same = _same_actions(trained, setup)
        asked = setup.asked(seen)[:, same[: trained.question_count]]
        known = weigh(np.hstack([seen[:, : 3 * len(setup.board)], asked]))
        weights = np.zeros((len(seen), setup.action_count), known.dtype)
        weights[:, same] = known
        if setup.official and not trained.official:
            # It never learned to name a character, so it does that when only one is left.
            standing = setup.standing(seen)
            sure = standing.sum(axis=1) == 1
            weights[sure] = np.pad(standing[sure], ((0, 0), (setup.question_count, 0)))
        return weights


class BoardsLearning(Learning):
    """Guess Who with a new board each game."""

    networks = CountNetwork, FlatNetwork
    teacher = "greedy"

    def trained_setup(self, metadata: Metadata, setup: Any, origin: str) -> Any:
        if _plays_any_board(metadata, setup):
            return setup
        return super().trained_setup(metadata, setup, origin)

    def hold_out(self, engine: BoardsEngine, size: int) -> HeldOut:
        """A user's own list is trained on whole, and so also judged on."""
        nothing = super().hold_out(engine, size)
        unseen = HeldOut(validation={"split": "validation", "boards": None}, split="validation")
        return nothing if engine.boards.own else unseen


def _plays_any_board(metadata: Metadata, setup: Any) -> bool:
    return metadata.network.kind == CountNetwork.kind and isinstance(setup, GuessWhoLayout)


@lru_cache(maxsize=32)
def _same_actions(trained: GuessWhoSetup, setup: GuessWhoSetup) -> Ints:
    """The number that each action of `trained` has in `setup`."""
    simple, questions = trained.simple_question_count, trained.question_count
    compound = [setup.question_for(trained.traits_of(n)) for n in range(simple, questions)]
    naming = range(setup.question_count, setup.question_count + trained.action_count - questions)
    return np.array([*range(simple), *compound, *naming])
