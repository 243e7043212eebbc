"""Hangman in words: prompts made from the observation alone, and the guess in a reply."""

import re
from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..core.engine import Move
from ..core.replies import DOUBT, UNSETTLED, UnreadableReplyError
from ..core.text import TextForm
from .engine import HangmanEngine
from .observation import BLANK, FIRST_LETTER, places
from .spelling import normalize, playable
from .view import HangmanView
from .word_index import fitting_rows, word_index

_PUNCTUATION = " \t\n\"'`‘’“”«»*.,;!?()"
# "I", "a" and "я" are words, not letters, where a sentence runs on from them.
_LETTER = re.compile(
    r"(?<![^\W_])(?<!\w['’.-])(?![aiя] +(?!(?:and|or|is|seems|looks|next|then|instead|in)\b)\w)"
    r"[^\W\d_](?![^\W_]|['’.-]\w)"
)
_GUESS = re.compile(
    r"(?i)(?:(?:is(?: there| it| the word)?|does (?:it|the word) (?:have|contain)) )?"
    r"(?:(?:an?|the)? ?(?:letter|vowel|consonant|word):? |an? )?(\S+)(?: in (?:it|the word)\?)?"
)
# What a model says in passing, or copies from the request.
_SMALL_TALK = re.compile(
    "(letter|word|guess|answer|vowel|consonant|move)s?|your|sure|ok|okay|yes|no|not|so|it|again"
    "|none|pass|thinking|something|hard|easy|long|short|tricky|difficult|unknown|hidden|blank"
    "|that|this|more|some|over|end|hmm+|assistant"
)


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
        guess = self._lowered(text).strip(_PUNCTUATION)
        is_word = self._whole_words and playable(guess) and not _SMALL_TALK.fullmatch(guess)
        return self._spelt(guess) if is_word or (len(guess) == 1 and not guess.isdigit()) else None

    def read_prose(self, text: str, observation: Array) -> Move:
        found = _GUESS.fullmatch(text)
        guess = self._lowered(found[1]).strip(_PUNCTUATION) if found else ""
        # Only the position tells a word from small talk, which starts with a capital.
        shown = "".join(HangmanView.of(observation, self.setup).shown).replace("_", ".")
        fits = self._whole_words and re.fullmatch(shown, guess) and not text.istitle()
        meant = fits and (shown.strip(".") or not _SMALL_TALK.fullmatch(guess))
        if (meant or len(guess) == 1) and playable(guess):
            return self._spelt(guess)
        if len(letters := self.move_words(text)) == 1:
            raise UnreadableReplyError(
                "it said what not to guess" if DOUBT.search(text) else UNSETTLED
            )
        raise UnreadableReplyError(f"it named {'more than one' if letters else 'no single'} letter")

    def move_words(self, text: str) -> set[str]:
        return set(_LETTER.findall(self._lowered(text)))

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
        return normalize(re.sub("I(?! )", "ı", text) if "ı" in self.setup.alphabet else text)

    def _spelt(self, guess: str) -> Move:
        alphabet: str = self.setup.alphabet
        if not set(guess) <= set(alphabet):
            raise UnreadableReplyError("its guess is not a letter of this game's alphabet")
        return guess if len(guess) > 1 else alphabet.index(guess)
