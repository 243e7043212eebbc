"""Each game's rules and position in words. A prompt is made from the observation alone."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from ..errors import printable
from ..guess_who.setup import GuessWhoSetup
from ..guess_who.view import GuessWhoView
from ..hangman.setup import HangmanSetup
from ..hangman.view import HangmanView
from .replies import MoveReader, read_letter


class HangmanScript:
    request = "Reply with one letter in square brackets."
    cost = "a life"

    def __init__(self, setup: HangmanSetup, cheating: bool) -> None:
        self._setup = setup
        self.rules = (
            "You are playing Hangman. Find the hidden word by guessing one letter a turn. "
            "A letter in the word is shown wherever it occurs. Any other letter, a repeated "
            "letter or an unreadable reply costs a life. You win when no blank is left, and lose "
            "when no life is left. Lose as few lives as you can."
        )
        if cheating:
            self.rules += " The host may swap its word for any other that fits all its answers."
        self.vocabulary = 3 * setup.alphabet

    def position(self, observation: Array) -> str:
        view = HangmanView.of(observation, self._setup)
        left = (self._setup.alphabet[i] for i in np.flatnonzero(self._setup.allowed(observation)))
        return (
            f"Word ({len(view.shown)} letters): {' '.join(view.shown)}\n"
            f"Wrong guesses: {' '.join(view.misses) or 'none'}\n"
            f"Letters not yet guessed: {' '.join(left) or 'none'}\n"
            f"Lives left: {view.lives_left}"
        )

    def read(self, reply: str) -> int:
        return read_letter(reply, self._setup.alphabet)

    def reply_for(self, action: int) -> str:
        return f"[{self._setup.alphabet[action]}]"

    def outcome(self, action: int, before: Array, after: Array) -> str:
        letter = self._setup.alphabet[action]
        if not self._setup.allowed(before)[action]:
            return f"You had already guessed {letter}, so it cost a life."
        hit = letter in HangmanView.of(after, self._setup).shown
        return f"Your guess {letter} is {'in' if hit else 'not in'} the word."


class GuessWhoScript:
    request = "Reply with the number of one move in square brackets."
    cost = "a turn"

    def __init__(self, setup: GuessWhoSetup, solitaire: bool) -> None:
        self._setup = setup
        self._solitaire = solitaire
        self._labels = [printable(label) for label in setup.action_labels]
        self.read = MoveReader(setup).read
        goal = (
            "You win by naming it, which takes a turn; a wrong name loses."
            if setup.official
            else "You win when only one character is left standing."
        )
        race = (
            "Ask as few questions as you can."
            if solitaire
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
