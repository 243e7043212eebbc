"""Hangman in words: prompts made from the observation alone, and the guess in a reply."""

import re

import numpy as np

from ..arrays import Array
from ..core.engine import Move
from ..core.text import DENIAL, TextForm, UnreadableReplyError
from .engine import HangmanEngine
from .observation import BLANK, FIRST_LETTER, guessed, places
from .spelling import normalize, playable
from .view import HangmanView

_PUNCTUATION = " \t\n\"'`‘’“”«»*_.,:;!?()"
_LONE_LETTER = re.compile(r"(?<![^\W_])(?<!\w['’.-])[^\W\d_](?![^\W_]|['’.-]\w)")
# "I", "a" and "я" are words, not guesses, where a sentence runs on from them.
_ONE_LETTER_WORD = re.compile(
    r"[aiя] +(?!(and|or|because|since|as|is|next|now|then|please|again|first|for|in)\b)[\w\"'‘“*]"
)
_CUE = re.compile(
    r"\b(guess|answer|letter|choice|choose|pick|try|say|go with)( is| will be)?[\W_]{1,6}$"
)
_WORD = re.compile(r"\b(?:(?:word|guess|answer)(?: is|:)|i guess|is it|is the word):? (\S+)$")
_CLAUSE_END = re.compile(r"[.,;!?\n]|\b(?:but|so|because|since)\b")


class HangmanText(TextForm):
    request = "Reply with one letter in square brackets."
    cost = "a life"

    def __init__(self, engine: HangmanEngine, whole_words: bool = False) -> None:
        super().__init__(engine)
        self._whole_words = whole_words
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
        is_letter = len(guess) == 1 and not guess.isdigit()
        return self._spelt(guess) if is_letter or (self._whole_words and playable(guess)) else None

    def read_prose(self, text: str, observation: Array) -> Move:
        if (move := self.read_marked(text)) is not None:
            return move
        text = self._lowered(text)
        found = _WORD.search(text) if self._whole_words else None
        guess = found[1].strip(_PUNCTUATION) if found else ""
        # Only its length tells "the word is jazz" from "the word is difficult".
        if not (found and playable(guess) and len(guess) == np.count_nonzero(places(observation))):
            found = _letter_in_prose(text)
            guess = found[0]
        before = _CLAUSE_END.split(text[: found.start()])[-1]
        after = _CLAUSE_END.split(text[found.end() :])[0].split()[:2]
        if DENIAL.search(" ".join([before, *after])):
            raise UnreadableReplyError("it said what not to guess")
        return self._spelt(guess)

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        guess, view = self.label(move), HangmanView.of(after, self.setup)
        if isinstance(move, str):
            return f"Your guess {guess} is {'' if view.won else 'not '}the word."
        if not self.setup.allowed(before)[move]:
            return f"You had already guessed {guess}, so it cost a life."
        return f"Your guess {guess} is {'in' if guess in view.shown else 'not in'} the word."

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """By how many of the fitting words in play each guess is right about."""
        pool, shown = self.setup.pool, places(observation)
        rows = pool.rows_of_length(np.count_nonzero(shown))
        codes = pool.codes[rows.start : rows.stop]
        told = np.concatenate([np.ones(FIRST_LETTER, np.int16), guessed(observation)])
        fits = (np.where(told[codes], codes, BLANK) == shown).all(axis=1)
        hidden = codes[fits][:, shown == BLANK]
        hits = [
            (hidden == FIRST_LETTER + letter).any(axis=1).sum()
            for letter in range(len(told) - FIRST_LETTER)
        ]
        if isinstance(move, str):
            row = pool.rows.get(move, -1)
            return float(row in rows and fits[row - rows.start]) / max(1, int(hits[best]))
        return 1.0 if move == best else min(1.0, float(hits[move] / max(1, hits[best])))

    def _lowered(self, text: str) -> str:
        return normalize(re.sub("I(?! )", "ı", text) if "ı" in self.setup.alphabet else text)

    def _spelt(self, guess: str) -> Move:
        alphabet: str = self.setup.alphabet
        if not set(guess) <= set(alphabet):
            raise UnreadableReplyError("its guess is not a letter of this game's alphabet")
        return guess if len(guess) > 1 else alphabet.index(guess)


def _letter_in_prose(text: str) -> re.Match[str]:
    found = [
        match
        for match in _LONE_LETTER.finditer(text)
        if not _ONE_LETTER_WORD.match(text, match.start())
    ]
    if not found:
        raise UnreadableReplyError("it named no single letter")
    if len({match[0] for match in found}) == 1:
        return found[-1]
    cued = [
        match for match in found if _CUE.search(text, max(0, match.start() - 30), match.start())
    ]
    if not cued or re.match(r"\W*(or|and)?\W+[^\W\d_](?!\w|['’]| \w)", text[cued[-1].end() :]):
        raise UnreadableReplyError("it named more than one letter")
    return cued[-1]
