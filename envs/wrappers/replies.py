"""Finds the move in a language model's reply."""

import re
from collections import defaultdict

from ..errors import GuessGymError
from ..guess_who.setup import GuessWhoSetup
from ..hangman.spelling import normalize

LONGEST_REPLY = 10_000

_MARKED = re.compile(
    r"\[\s*([^\[\]\n]{1,200})\]|\\boxed\{(?:\\\w+\{)?([^{}]{1,200})\}|<answer>([^<]{1,200})</answer>"
)
_PUNCTUATION = " \t\n\"'`‘’“”«»*_.,:;!?()"
_LONE_LETTER = re.compile(r"(?<![^\W_])(?<!\w['’.-])[^\W\d_](?![^\W_]|['’.-]\w)")
# "I", "a" and "я" are words, not guesses, where a sentence runs on from them.
_ONE_LETTER_WORD = re.compile(
    r"[aiя] +(?!(and|or|because|since|as|is|next|now|then|please|again|first|for|in)\b)[\w\"'‘“*]"
)
_CUE = re.compile(
    r"\b(guess|answer|letter|choice|choose|pick|try|say|go with)( is| will be)?[\W_]{1,6}$"
)
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d_]+|>")


class UnreadableReplyError(GuessGymError):
    """The message says why, to the model, and quotes nothing of the reply."""


def _gist(reply: str) -> tuple[str, list[str]]:
    """The reply after any reasoning, and what it puts in brackets, last first."""
    text = normalize(reply.rpartition("</think>")[2][-LONGEST_REPLY:])
    if not text:
        raise UnreadableReplyError("it was empty")
    return text, ["".join(groups) for groups in reversed(_MARKED.findall(text))]


def read_letter(reply: str, alphabet: str) -> int:
    if "ı" in alphabet:
        reply = re.sub(r"I(?![\w ])", "ı", reply)
    text, marked = _gist(reply)
    bare = (part.strip(_PUNCTUATION) for part in [*marked, text])
    letter = next((part for part in bare if len(part) == 1 and not part.isdigit()), None)
    letter = letter or _letter_in_prose(text)
    if letter not in alphabet:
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
        text, marked = _gist(reply)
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
