"""Hangman in words: prompts made from the observation alone, and the guess in a reply."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.engine import Move
from ..core.text import TextForm
from .engine import HangmanEngine
from .observation import BLANK, FIRST_LETTER, places
from .slurs import is_slur
from .spelling import normalize
from .view import HangmanView
from .word_index import fitting_rows, word_index

_PUNCTUATION = " \t\n\"'`‘’“”«»*.,;!?()\\"
_SHORT_FORM = re.compile(r"(?i)(?:is there an? |the word is )?(\S+)")
# Without brackets, these are taken for a guess only where a letter that is shown bears them out.
_SMALL_TALK = {"hard", "hidden", "hmm", "hmmm", "long", "okay", "pass", "short", "sure", "that"}


class HangmanTools:
    _play: Callable[[str], str]

    def guess(self, letter: str) -> str:
        """Guess a letter of the hidden word.

        Args:
            letter: One letter that has not been guessed yet.
        """
        return self._play(letter)


class HangmanText(TextForm):
    request = "Reply with one letter in square brackets."
    cost = "a life"
    tools = HangmanTools

    def __init__(self, engine: HangmanEngine, whole_words: bool = False) -> None:
        super().__init__(engine)
        self._whole_words, self.lowest_return = whole_words, -self.setup.lives
        self.rules = (
            "You are playing Hangman. Find the hidden word by guessing one letter a turn. "
            "A letter in the word is shown wherever it occurs. Any other letter, a repeated "
            "letter or an unreadable reply costs a life. You win when no blank is left, and lose "
            "when no life is left. Lose as few lives as you can."
        )
        if engine.player_argument:
            self.rules += " The host may swap its word for any other that fits all its answers."
        if whole_words:
            self.rules += (
                " You may guess the whole word: a right one wins, a wrong one costs a life."
            )
            self.request = "Reply with one letter, or the whole word, in square brackets."
        self.vocabulary = 3 * self.setup.alphabet

    def position(self, observation: Array) -> str:
        view = HangmanView.of(observation, self.setup)
        left = (self.setup.alphabet[i] for i in np.flatnonzero(self.setup.allowed(observation)))
        return (
            f"Word ({len(view.shown)} letters): {' '.join(view.shown)}\n"
            f"Wrong guesses: {' '.join(view.misses) or 'none'}\n"
            f"Letters not yet guessed: {' '.join(left) or 'none'}\n"
            f"Lives left: {view.lives_left}"
        )

    def read_marked(self, text: str) -> Move | None:
        alphabet: str = self.setup.alphabet
        guess = self._lowered(text).strip(_PUNCTUATION)
        if not guess or not set(guess) <= set(alphabet):
            return None
        if len(guess) == 1:
            return alphabet.index(guess)
        return guess if self._whole_words else None

    def read_unmarked(self, text: str, observation: Array) -> Move | None:
        found = _SHORT_FORM.fullmatch(text)
        move = self.read_marked(found[1]) if found else None
        if not isinstance(move, str):
            return move
        nothing_shown = not HangmanView.of(observation, self.setup).shown.strip("_")
        small_talk = nothing_shown and (text.istitle() or move in _SMALL_TALK)
        return move if self.is_open(move, observation) and not small_talk else None

    def is_open(self, move: Move, observation: Array) -> bool:
        """A whole word is open while it fits the board."""
        if not isinstance(move, str):
            return super().is_open(move, observation)
        view = HangmanView.of(observation, self.setup)
        guessed = view.shown + view.misses
        return "".join(letter if letter in guessed else "_" for letter in move) == view.shown

    def may_export(self, secrets: dict[str, Any]) -> bool:
        return not is_slur(secrets["word"])

    def call_for(self, action: int) -> tuple[str, str]:
        return "guess", self.label(action)

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        guess, view = self.label(move), HangmanView.of(after, self.setup)
        if isinstance(move, str):
            return f"Your guess {guess} is {'' if view.won else 'not '}the word."
        if not self.setup.allowed(before)[move]:
            return f"You had already guessed {guess}, so it cost a life."
        return f"Your guess {guess} is {'in' if guess in view.shown else 'not in'} the word."

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """By how many of the known words that fit each guess is right about."""
        known = self.setup.known
        rows = fitting_rows(word_index(known), observation)
        hidden = known.codes[rows][:, places(observation) == BLANK]
        hits = [(hidden == FIRST_LETTER + a).any(axis=1).sum() for a in range(len(known.alphabet))]
        if isinstance(move, str):
            return float(known.rows.get(move, -1) in rows) / max(1, int(hits[best]))
        return 1.0 if move == best else min(1.0, float(hits[move] / max(1, hits[best])))

    def _lowered(self, text: str) -> str:
        return normalize(text.replace("I", "ı") if "ı" in self.setup.alphabet else text)
