"""Guess Who in words, where each game has its own board. Names and traits are numbered."""

from copy import copy

from ..arrays import Array
from ..core.engine import Move
from ..core.spec import find_game
from .boards_engine import BoardsEngine
from .text import GuessWhoText


class BoardsText(GuessWhoText):
    """The rules and the moves read the same on every board, so the first stands for all."""

    def __init__(self, engine: BoardsEngine, whole_words: bool = False) -> None:
        self._layout = setup = engine.setup
        fixed = {"board": engine.first_boards(1)[0].board, "rules": setup.rules}
        fixed["opponent"] = None if engine.opponent is None else "naive"
        super().__init__(find_game("guess-who").make_engine(1, fixed), whole_words)
        self.vocabulary += ", ".join(setup.action_labels * setup.character_count)

    def position(self, observation: Array) -> str:
        return GuessWhoText.position(self._on(observation), observation)

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        return GuessWhoText.outcome(self._on(before), move, before, after)

    def compare(self, move: Move, best: int, observation: Array) -> float:
        return GuessWhoText.compare(self._on(observation), move, best, observation)

    def _on(self, observation: Array) -> GuessWhoText:
        form = copy(self)
        form.setup = self._layout.on_board(observation)
        return form
