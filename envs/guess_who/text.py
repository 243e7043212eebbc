"""Guess Who in words: prompts made from the observation alone, and the move in a reply."""

import re
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.engine import Move
from ..core.text import TextForm
from ..errors import printable
from .board import Board
from .engine import AnyGuessWhoEngine
from .move_reader import MoveReader
from .view import GuessWhoView

# It has a question's words, as "Your character has a hat." does, and asks nothing.
_STATEMENT = re.compile(r"(?i)(they|s?he|it|your|the|this|their|his|her)\b[^?]*")


class GuessWhoTools:
    _play: Callable[[str], str]

    def ask(self, question: str) -> str:
        """Ask a yes/no question about the hidden character.

        Args:
            question: The number or the words of one of the listed moves.
        """
        return self._play(question)

    def name(self, character: str) -> str:
        """Name the hidden character, where the rules say that you win by naming it.

        Args:
            character: The character's name.
        """
        return self._play(f"it is {character}")


class GuessWhoText(MoveReader, TextForm):
    request = "Reply with the number of one move in square brackets."
    tools = GuessWhoTools

    def __init__(self, engine: AnyGuessWhoEngine[Any], whole_words: bool = False) -> None:
        # Dealt boards are numbered, so the rules and the moves of the first stand for all.
        super().__init__(setup := engine.first_boards(1)[0])
        self._on_board = engine.setup.on_board
        self._solitaire = engine.opponent is None
        # Alone, each question costs 1, and a wrong name as much as all the turns.
        self.lowest_return = -setup.turn_limit * (1 + setup.official) if self._solitaire else -1
        goal = (
            "You win by naming it, which takes a turn; a wrong name loses."
            if setup.official
            else "You win when only one character is left standing."
        )
        race = (
            "Ask as few questions as you can."
            if self._solitaire
            else "Your opponent asks about your character in turn, and wins by finishing first."
        )
        self.rules = (
            "You are playing Guess Who. Find the hidden character by asking one yes/no question "
            f"a turn. Characters that do not fit an answer are turned down. {goal} {race} "
            "A repeated question or an unreadable reply costs a turn."
        )
        if setup.combine > 1:
            self.request += (
                f" To ask whether they have any of up to {setup.combine} traits, "
                "join the traits' numbers, as in [1 or 2]."
            )
        listed = _characters(setup.board, range(len(setup.board))) + self._moves(self._labels)
        self.vocabulary = listed + "".join(map(self.label, setup.trait_actions.tolist()))
        if engine.setup != setup:  # On another board, a character may have any of the traits.
            self.vocabulary += ", ".join(setup.action_labels * setup.character_count)

    def position(self, observation: Array) -> str:
        view = GuessWhoView(self._on_board(observation), observation)
        said = "; ".join(f"{label}: {'yes' if yes else 'no'}" for label, yes in view.answers)
        lines = [
            f"Characters standing ({len(view.standing)}), with their traits:",
            _characters(view.setup.board, view.standing),
            f"Answers so far: {printable(said) or 'none'}",
        ]
        if not self._solitaire:
            own = printable(self.setup.board.names[view.own_character])
            lines.append(f"Your own character is {own}.")
            lines.append(f"Your opponent has {view.opponent_left} standing.")
        allowed = self.setup.allowed(observation)
        return "\n".join([*lines, "Moves:", self._moves(a for a in self._labels if allowed[a])])

    def read_marked(self, text: str) -> int | None:
        move = self.move_in(text)
        return self.opposite_of(text) if move is None else move

    def read_unmarked(self, text: str, observation: Array) -> int | None:
        move = self.read_marked(text)
        is_question = move is not None and move < self.setup.question_count
        return None if is_question and _STATEMENT.fullmatch(text) else move

    def remark_on(self, words: str) -> str:
        if (question := self.opposite_of(words)) is None:
            return ""
        return f"Your question was turned into its opposite, {self.label(question)}."

    def reply_for(self, action: int) -> str:
        parts = self.setup.traits_of(action) or [action]
        return f"[{' or '.join(str(part + 1) for part in parts)}]"

    def call_for(self, action: int) -> tuple[str, str]:
        if action < self.setup.question_count:
            return "ask", self.reply_for(action)[1:-1]
        return "name", self.setup.board.names[action - self.setup.question_count]

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        label = printable(self.label(move))
        if not self.setup.allowed(before)[int(move)]:
            return f"You had already asked {label}, so it cost a turn."
        answer = dict(GuessWhoView(self._on_board(after), after).answers).get(self.label(move))
        # A name has no answer, nor has a question in a game that the opponent had already won.
        return "" if answer is None else f"You asked {label}: {'yes' if answer else 'no'}."

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """Questions by the smaller side of their split. One standing name is as good as another."""
        standing, questions = self.setup.standing(observation) > 0, self.setup.question_count
        if move == best or max(int(move), best) >= questions:
            names = min(int(move), best) >= questions
            return float(move == best or (names and standing[int(move) - questions]))
        yes = self._on_board(observation).answers[[int(move), best]][:, standing].sum(axis=1)
        sides = np.minimum(yes, standing.sum() - yes)
        return float(sides.min() / max(1, sides.max()))

    def _moves(self, actions: Iterable[int]) -> str:
        questions = self.setup.question_count
        return "\n".join(
            f"{action + 1}. {self._labels[action]}{'?' * (action < questions)}"
            for action in actions
        )


def _characters(board: Board, rows: Iterable[int]) -> str:
    return "\n".join(
        f"- {printable(board.names[row])}: "
        + (", ".join(map(printable, compress(board.traits, board.has[row]))) or "none")
        for row in rows
    )
