"""Finding the move in a reply, by the format that the prompt states.

Outside reasoning, a reply that marks exactly one move plays it, and a move already made does not
count while there is another. With several, the last line that has marks must have exactly one.
With none, the whole reply must be one of the game's short forms.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..arrays import Array
from ..errors import GuessGymError
from .engine import Move

_MOST_CHARACTERS_READ = 100_000

_REASONING_BEGINS = re.compile(
    r"(?i:<(?:think|thinking|thought|reasoning)>)|\[THINK\]"
    r"|<\|channel\|?>(?:analysis|thought)|^analysis\w"
)
_REASONING_ENDS = re.compile(
    r"(?i:</(?:think|thinking|thought|reasoning)>)|\[/THINK\]"
    r"|<channel\|>|final<\|message\|>|assistantfinal"
)
_MARK = re.compile(r"[\[［【]([^\[\]［］【】]{1,300})[\]］】]")
_OTHER_MARK = re.compile(r"\\boxed\{+(?:\\\w+\{)?([^{}]*)\}+|<answer>([^<]*)</answer>")
_JSON_OBJECT = re.compile(r'\{\s*"')
_MOVE_KEY = re.compile(
    r"(?i)(next_|final_)?(guess|move|answer|choice|action|letter|word|question|character)"
)
_TOOL_CALL_KEYS = ("function", "arguments", "parameters")
_DECORATION = re.compile(r"```\w*|<\|\w+\|>|[*`]")
_I_GUESS = re.compile(r"(?i)^I guess\s+")


class UnreadableReplyError(GuessGymError):
    """The message says why, to the model, and quotes nothing of the reply."""


class Reading(NamedTuple):
    move: Move
    words: str
    """The part of the reply that was read as the move."""
    line: int = 0


class ReplyReader(ABC):
    """Knows how a move is marked. A game says which words are its moves."""

    @abstractmethod
    def read_marked(self, text: str) -> Move | None:
        """The move in a pair of brackets; None where they hold something else."""

    def read_unmarked(self, text: str, observation: Array) -> Move | None:
        """The move that a whole reply is, in one of the game's short forms."""
        return self.read_marked(text)

    @abstractmethod
    def is_open(self, move: Move, observation: Array) -> bool:
        """False for a move that was already made."""

    def read_reply(self, reply: str, observation: Array, strict: bool, cut_off: bool) -> Reading:
        answer = _in_brackets(_outside_reasoning(reply)[-_MOST_CHARACTERS_READ:])
        marks = list(self._marks(answer))
        # Reasoning that was cut off may have no tag, and mentions moves that it would reject.
        if cut_off and not (self._opens_with_a_mark(answer) and _one_move(marks)):
            raise UnreadableReplyError("it was cut off")
        if marks:
            open_marks = [mark for mark in marks if self.is_open(mark.move, observation)]
            return _settled(open_marks or marks)
        if not answer:
            reason = "it had nothing but reasoning" if reply.strip() else "it was empty"
            raise UnreadableReplyError(reason)
        words = _I_GUESS.sub("", _DECORATION.sub("", answer).strip())
        move = None if strict else self.read_unmarked(words, observation)
        if move is None:
            raise UnreadableReplyError("it had no move in square brackets")
        return Reading(move, words)

    def _marks(self, answer: str) -> Iterator[Reading]:
        for found in _MARK.finditer(answer):
            words = found[1].strip()
            move = self.read_marked(words)
            if move is not None:
                yield Reading(move, words, answer.count("\n", 0, found.start()))

    def _opens_with_a_mark(self, answer: str) -> bool:
        found = _MARK.match(_DECORATION.sub("", answer))
        return found is not None and self.read_marked(found[1].strip()) is not None


def _one_move(marks: list[Reading]) -> bool:
    return len({mark.move for mark in marks}) == 1


def _settled(marks: list[Reading]) -> Reading:
    last = marks[-1]
    if not _one_move([mark for mark in marks if mark.line == last.line]):
        raise UnreadableReplyError("it did not settle on one move")
    return last


def _outside_reasoning(reply: str) -> str:
    *closed, rest = _REASONING_ENDS.split(reply)
    # Where the opening tag is missing, the chat template has put it at the end of the prompt.
    pieces = [piece for piece in closed if _REASONING_BEGINS.search(piece)]
    outside = [_REASONING_BEGINS.split(piece)[0] for piece in [*pieces, rest]]
    return "\n".join(outside).strip()


def _in_brackets(answer: str) -> str:
    """With square brackets for what counts as them: a box, an answer tag or a field of JSON."""
    rest, pieces = answer, []
    while found := _JSON_OBJECT.search(rest):
        pieces.append(rest[: found.start()])
        rest = rest[found.start() :]
        try:
            fields, end = json.JSONDecoder().raw_decode(rest)
            pieces.append(_json_as_text(fields))
        except (ValueError, RecursionError):
            end = 1
            pieces.append("{")
        rest = rest[end:]
    return _OTHER_MARK.sub(r"[\1\2]", "".join([*pieces, rest]))


def _json_as_text(fields: dict[str, Any]) -> str:
    """On one line: a mark for each field that names a move, or else the marks in its texts."""
    named = [f"[{value}]" for value in _move_fields(fields)]
    texts = " ".join(value for value in fields.values() if isinstance(value, str))
    marks = named or [found[0] for found in _MARK.finditer(texts)]
    return "{" + " ".join(marks).replace("\n", " ") + "}"


def _move_fields(fields: dict[str, Any]) -> Iterator[object]:
    for key, value in fields.items():
        if key in _TOOL_CALL_KEYS and isinstance(value, str):
            with suppress(ValueError):  # A server sends a call's arguments as JSON in a string.
                value = json.loads(value)
        if isinstance(value, dict):
            if key in _TOOL_CALL_KEYS or _MOVE_KEY.fullmatch(key):
                yield from _move_fields(value)
        elif value is not None and _MOVE_KEY.fullmatch(key):
            yield value
