"""Guess Who in words: prompts made from the observation alone, and the move in a reply."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from ..core.text import UnreadableReplyError, gist
from ..errors import printable
from ..hangman.spelling import normalize
from .engine import GuessWhoEngine
from .setup import GuessWhoSetup
from .view import GuessWhoView

_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d_]+|>")


class GuessWhoText:
    request = "Reply with the number of one move in square brackets."
    cost = "a turn"

    def __init__(self, engine: GuessWhoEngine) -> None:
        self._setup = setup = engine.setup
        self._solitaire = engine.opponent is None
        self._labels = [printable(label) for label in setup.action_labels]
        self.read = MoveReader(setup).read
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
        everyone, moves = range(len(setup.board)), range(setup.action_count)
        self.vocabulary = self._characters(everyone) + self._moves(moves)

    def position(self, observation: Array) -> str:
        view = GuessWhoView(self._setup, observation)
        said = "; ".join(f"{label}: {'yes' if yes else 'no'}" for label, yes in view.answers)
        lines = [
            f"Characters standing ({len(view.standing)}), with their traits:",
            self._characters(view.standing),
            f"Answers so far: {printable(said) or 'none'}",
        ]
        if not self._solitaire:
            own = printable(self._setup.board.names[view.own_character])
            lines.append(f"Your own character is {own}.")
            lines.append(f"Your opponent has {view.opponent_left} standing.")
        moves = np.flatnonzero(self._setup.allowed(observation)).tolist()
        return "\n".join([*lines, "Moves:", self._moves(moves)])

    def reply_for(self, action: int) -> str:
        return f"[{action + 1}]"

    def outcome(self, action: int, before: Array, after: Array) -> str:
        label = self._labels[action]
        if not self._setup.allowed(before)[action]:
            return f"You had already asked {label}, so it cost a turn."
        answers = dict(GuessWhoView(self._setup, after).answers)
        answer = answers.get(self._setup.action_labels[action])
        # A name has no answer, nor has a question in a game that the opponent had already won.
        return "" if answer is None else f"You asked {label}: {'yes' if answer else 'no'}."

    def _characters(self, rows: Iterable[int]) -> str:
        board = self._setup.board
        return "\n".join(
            f"- {printable(board.names[row])}: "
            + (", ".join(self._labels[trait] for trait in np.flatnonzero(board.has[row])) or "none")
            for row in rows
        )

    def _moves(self, actions: Iterable[int]) -> str:
        questions = self._setup.question_count
        return "\n".join(
            f"{action + 1}. {self._labels[action]}{'?' * (action < questions)}"
            for action in actions
        )


class MoveReader:
    """Reads a Guess Who move by its number in the prompt, or by its words."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        self._count = setup.action_count
        self._phrases: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for action, label in enumerate(setup.action_labels):
            tokens = _tokens(label)
            # "name after Alex" is known by "after Alex", and "it is Alex" by "Alex".
            optional = 2 if action >= setup.question_count else action >= len(setup.board.traits)
            for phrase in (tokens, tokens[optional:]):
                self._phrases[phrase].add(action)
        self._longest = max(map(len, self._phrases))

    def read(self, reply: str) -> int:
        text, marked = gist(reply, normalize)
        for part in [*marked, text]:
            tokens = _tokens(part)
            if len(tokens) == 1 and tokens[0].isdecimal():
                return self._numbered(tokens[0])
            moves, numbers = self._mentioned(tokens)
            # Beside a move in words, only a leading number is a move too, as in "12. hat".
            numbers = [n for n in numbers if not moves or n == tokens[0]]
            moves.update(map(self._numbered, numbers))
            if len(moves) > 1:
                raise UnreadableReplyError("it named more than one move")
            if moves:
                return moves.pop()
        raise UnreadableReplyError("it named none of the moves")

    def _mentioned(self, tokens: tuple[str, ...]) -> tuple[set[int], list[str]]:
        """The moves named in words, longest phrase first, and the numbers left over."""
        moves: set[int] = set()
        numbers = []
        start = 0
        while start < len(tokens):
            ends = range(min(len(tokens), start + self._longest), start, -1)
            end = next((end for end in ends if tokens[start:end] in self._phrases), None)
            if end:
                moves |= self._phrases[tokens[start:end]]
            elif tokens[start].isdecimal():
                numbers.append(tokens[start])
            start = end or start + 1
        return moves, numbers

    def _numbered(self, number: str) -> int:
        if len(number) > 9 or not 1 <= int(number) <= self._count:
            raise UnreadableReplyError(f"the moves are numbered 1 to {self._count}")
        return int(number) - 1


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(normalize(text)))
