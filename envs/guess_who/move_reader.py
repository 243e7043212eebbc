"""Which move of Guess Who a number or a few words stand for."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..errors import GuessGymError, printable, unknown
from ..hangman.spelling import normalize
from ..readers.table import visible
from .board_sources import DATA, load_board
from .setup import GuessWhoSetup

_SYNONYMS: dict[str, list[str]] = tomllib.loads((DATA / "classic-synonyms.toml").read_text("utf-8"))
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d_]+|[<>!]=|[<>≠≤≥%]")
# The only words that may stand beside a move's own. None can change what is asked.
_FILLER = re.compile(
    "an?|any|the|is|are|s|do|does|it|they|their|s?he|his|her|your|this|hidden|secret|character"
    "|person|have|has|got|wears?|wearing|name|comes?|alphabetically|colou?r|if|whether"
)
_BEFORE_A_NUMBER = re.compile(r"(?i)^(move|question|number)\W*(?=\d)")
# The classic board's only trait that is as often asked about by its opposite.
_OPPOSITES = {"female": ("male", "man", "boy", "guy")}


class MoveReader:
    """A text is a move only if it has that move's words, in any order, and else just filler."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        self.setup = setup
        # Compound questions are too many to list, so a reply joins the traits' numbers.
        self._labels = {
            action: printable(label)
            for action, label in enumerate(setup.action_labels)
            if not setup.simple_question_count <= action < setup.question_count
        }
        self._numbers = {str(action + 1): action for action in self._labels}
        self._actions: dict[frozenset[str], int | None] = {}
        classic = setup.board == load_board("classic")
        synonyms, opposites = (_SYNONYMS, _OPPOSITES) if classic else ({}, {})
        self._opposites: dict[frozenset[str], int] = {}
        for action in self._labels:
            label = setup.action_labels[action]
            for key in {_key(_tokens(text)) for text in (label, *synonyms.get(label, ()))}:
                self._actions[key] = None if key in self._actions else action
            self._opposites |= {_key([word]): action for word in opposites.get(label, ())}
        words = {word for key in self._actions for word in key}
        # A trait's word may gain or lose an s. A name may not.
        traits = _tokens(" ".join(setup.board.traits))
        others = {word[:-1] if word[-1] == "s" else f"{word}s": word for word in traits}
        self._respelt = {k: v for k, v in others.items() if k not in words and len(k) > 3}

    def move_in(self, text: str) -> int | None:
        """The move that the whole text is: one of those listed, or traits joined by "or"."""
        tokens = self._tokens(text)
        move = self._single(tokens)
        if move is None:
            move = self._single(self._tokens(_BEFORE_A_NUMBER.sub("", text)))
        if move is None and "or" in tokens:
            with suppress(GuessGymError):
                move = self.setup.question_for(self.parts(text))
        return move

    def opposite_of(self, text: str) -> int | None:
        """The question that this one asks the other way round."""
        return self._opposites.get(_key(self._tokens(text)))

    def parts(self, text: str, labels: Sequence[str] = ()) -> list[int]:
        """The questions in "hat or glasses". One that is spelt as in `labels` is always taken."""
        tokens, parts = self._tokens(text), []
        pieces = re.split(r"(?i),?\s+or\s+|,", text) if "or" in tokens else [text]
        while pieces:
            # The longest run first, as a trait's own name may hold an "or".
            runs = {size: " or ".join(pieces[:size]) for size in range(min(len(pieces), 8), 0, -1)}
            size = next((size for size, run in runs.items() if find(run, labels) is not None), 1)
            if (part := find(runs[size], labels)) is None:
                part = self._single(self._tokens(pieces[0]), tokens)
            if part is None or part >= self.setup.question_count:
                raise unknown("question", pieces[0].strip(), labels)
            parts.append(part)
            del pieces[:size]
        return parts

    def _single(self, tokens: list[str], spare: Iterable[str] = ()) -> int | None:
        """A number, words, or both, as in "12. hat". "Black or brown hair" has a word to spare."""
        move = self._numbers.get(tokens[0]) if tokens else None
        if move is not None and (len(tokens) == 1 or self._actions.get(_key(tokens[1:])) == move):
            return move
        if _key(tokens) in self._actions or all(map(_FILLER.fullmatch, tokens)):
            return self._actions.get(_key(tokens))
        found = {self._actions.get(_key([*tokens, word])) for word in spare} - {None}
        return found.pop() if len(found) == 1 else None

    def _tokens(self, text: str) -> list[str]:
        return [self._respelt.get(word, word) for word in _tokens(text)]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(visible(text).casefold())


def _key(tokens: list[str]) -> frozenset[str]:
    return frozenset([word for word in tokens if not _FILLER.fullmatch(word)] or tokens)


def joined(setup: GuessWhoSetup, parts: Sequence[int]) -> int:
    """The action that asks these questions as one."""
    if len(parts) > 1 and not all(0 <= part < len(setup.board.traits) for part in parts):
        raise GuessGymError("only traits can be joined in a question")
    return parts[0] if len(parts) == 1 else setup.question_for(parts)


def find(text: str, choices: Sequence[str]) -> int | None:
    """An exact match, or else the first that differs only in case, spacing or a question mark."""
    if text in choices:
        return choices.index(text)
    loose = [_loosely(choice) for choice in choices]
    return loose.index(_loosely(text)) if _loosely(text) in loose else None


def _loosely(text: str) -> str:
    return " ".join(normalize(text).casefold().replace("_", " ").rstrip("?").split())
