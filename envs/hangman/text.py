"""Hangman in words: prompts made from the observation alone, and the letter in a reply."""

import re

import numpy as np

from ..arrays import Array
from ..core.text import UnreadableReplyError, gist
from .engine import HangmanEngine
from .spelling import normalize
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


class HangmanText:
    request = "Reply with one letter in square brackets."
    cost = "a life"

    def __init__(self, engine: HangmanEngine) -> None:
        self._setup = engine.setup
        self.rules = (
            "You are playing Hangman. Find the hidden word by guessing one letter a turn. "
            "A letter in the word is shown wherever it occurs. Any other letter, a repeated "
            "letter or an unreadable reply costs a life. You win when no blank is left, and lose "
            "when no life is left. Lose as few lives as you can."
        )
        if engine.player_argument:
            self.rules += " The host may swap its word for any other that fits all its answers."
        self.vocabulary = 3 * engine.setup.alphabet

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


def read_letter(reply: str, alphabet: str) -> int:
    if "ı" in alphabet:
        reply = re.sub(r"I(?![\w ])", "ı", reply)
    text, marked = gist(reply, normalize)
    bare = (part.strip(_PUNCTUATION) for part in [*marked, text])
    letter = next((part for part in bare if len(part) == 1 and not part.isdigit()), None)
    if (letter := letter or _letter_in_prose(text)) not in alphabet:
        raise UnreadableReplyError("its guess is not a letter of this game's alphabet")
    return alphabet.index(letter)


def _letter_in_prose(text: str) -> str:
    found = [
        match
        for match in _LONE_LETTER.finditer(text)
        if not _ONE_LETTER_WORD.match(text, match.start())
    ]
    if not found:
        raise UnreadableReplyError("it named no single letter")
    if len({match[0] for match in found}) == 1:
        return found[0][0]
    cued = [
        match for match in found if _CUE.search(text, max(0, match.start() - 30), match.start())
    ]
    if not cued or re.match(r"\W*(or|and)?\W+[^\W\d_](?!\w|['’]| \w)", text[cued[-1].end() :]):
        raise UnreadableReplyError("it named more than one letter")
    return cued[-1][0]
