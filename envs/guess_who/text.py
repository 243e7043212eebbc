"""Guess Who in words: prompts made from the observation alone, and the move in a reply."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import compress

import numpy as np

from ..arrays import Array
from ..core.engine import Move
from ..core.text import DENIAL, TextForm, UnreadableReplyError
from ..errors import printable
from ..readers.table import visible
from .engine import GuessWhoEngine
from .setup import GuessWhoSetup
from .view import GuessWhoView

_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d_]+|[<>!]=|[<>≠≤≥]")
_SENTENCE_END = re.compile(r"(?<=\D[.!])\s+|(?<=\?)|\n")
_LEAD_IN = re.compile(
    r"^[^\w<>≠-]*(i(['’]ll| will)? (ask( about| if)?|choose|pick|guess|go with|think)\b[ :*]*"
    r"|((my|the) )?((next|final) )?(guess|answer|move|question|choice)( is\b|\**:)[ :*]*)?"
    r"((move|question|number)[ #]*(?=\d))?"
)
# The only words that may stand beside a move's own. None can change what is asked.
_FILLER = re.compile(
    "an?|the|is|are|s|do|does|it|they|their|s?he|his|her|your|this|hidden|character|person"
    "|have|has|got|wears?|wearing|name|comes?|alphabetically|colou?r"
)


class GuessWhoText(TextForm):
    request = "Reply with the number of one move in square brackets."

    def __init__(self, engine: GuessWhoEngine, whole_words: bool = False) -> None:
        super().__init__(engine)
        setup = engine.setup
        self._solitaire = engine.opponent is None
        # Compound questions are too many to list, so a reply joins the traits' numbers.
        self._labels = {
            action: printable(label)
            for action, label in enumerate(setup.action_labels)
            if not setup.simple_question_count <= action < setup.question_count
        }
        self._reader = MoveReader(setup, self._labels)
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
        listed = self._characters(range(len(setup.board))) + self._moves(self._labels)
        self.vocabulary = listed + "".join(map(self.label, setup.trait_actions.tolist()))

    def position(self, observation: Array) -> str:
        view = GuessWhoView(self.setup, observation)
        said = "; ".join(f"{label}: {'yes' if yes else 'no'}" for label, yes in view.answers)
        lines = [
            f"Characters standing ({len(view.standing)}), with their traits:",
            self._characters(view.standing),
            f"Answers so far: {printable(said) or 'none'}",
        ]
        if not self._solitaire:
            own = printable(self.setup.board.names[view.own_character])
            lines.append(f"Your own character is {own}.")
            lines.append(f"Your opponent has {view.opponent_left} standing.")
        allowed = self.setup.allowed(observation)
        return "\n".join([*lines, "Moves:", self._moves(a for a in self._labels if allowed[a])])

    def read_marked(self, text: str) -> Move | None:
        return self._reader.read(text) if self._reader.mentions_a_move(text) else None

    def read_prose(self, text: str, observation: Array) -> Move:
        return self._reader.read(text)

    def reply_for(self, action: int) -> str:
        parts = self.setup.traits_of(action) or [action]
        return f"[{' or '.join(str(part + 1) for part in parts)}]"

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        label = printable(self.label(move))
        if not self.setup.allowed(before)[int(move)]:
            return f"You had already asked {label}, so it cost a turn."
        answer = dict(GuessWhoView(self.setup, after).answers).get(self.label(move))
        # A name has no answer, nor has a question in a game that the opponent had already won.
        return "" if answer is None else f"You asked {label}: {'yes' if answer else 'no'}."

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """Questions by the smaller side of their split. One standing name is as good as another."""
        standing, questions = self.setup.standing(observation) > 0, self.setup.question_count
        if move == best or max(int(move), best) >= questions:
            names = min(int(move), best) >= questions
            return float(move == best or (names and standing[int(move) - questions]))
        yes = self.setup.answers[[move, best]][:, standing].sum(axis=1)
        sides = np.minimum(yes, standing.sum() - yes)
        return float(sides.min() / max(1, sides.max()))

    def _characters(self, rows: Iterable[int]) -> str:
        board = self.setup.board
        return "\n".join(
            f"- {printable(board.names[row])}: "
            + (", ".join(map(printable, compress(board.traits, board.has[row]))) or "none")
            for row in rows
        )

    def _moves(self, actions: Iterable[int]) -> str:
        questions = self.setup.question_count
        return "\n".join(
            f"{action + 1}. {self._labels[action]}{'?' * (action < questions)}"
            for action in actions
        )


class MoveReader:
    """A sentence is a move only if it has that move's words, in any order, and else just filler."""

    def __init__(self, setup: GuessWhoSetup, listed: Collection[int]) -> None:
        self._setup = setup
        self._numbers = {str(action + 1): action for action in listed}
        self._actions: dict[frozenset[str], int | None] = {}
        for action in listed:
            key = _key(_tokens(setup.action_labels[action]))
            self._actions[key] = None if key in self._actions else action
        self._words = {word for key in self._actions for word in key}
        self._trait_words = sorted(set(_tokens(" ".join(setup.board.traits))))

    def mentions_a_move(self, text: str) -> bool:
        return any(word.isdecimal() or word in self._words for word in self._respelt(text))

    def read(self, reply: str) -> int:
        text = visible(reply).casefold()
        if (move := self._sentence(text)) is not None:
            return move
        # Of several sentences: a last one that announces a move, or else the only question.
        last = next(filter(_tokens, reversed(_SENTENCE_END.split(text))), "")
        announces = _tokens(last) != _tokens(_LEAD_IN.sub("", last))
        if announces and (move := self._sentence(last)) is not None:
            return move
        asked, _, rest = text.partition("?")
        move = self._sentence(_SENTENCE_END.split(asked)[-1]) if text.count("?") == 1 else None
        doubted = DENIAL.search(rest) or self._words.intersection(self._respelt(rest))
        # A wrong name loses the game, so nothing at all may follow one.
        if move is None or doubted or (move >= self._setup.question_count and _tokens(rest)):
            raise UnreadableReplyError("it was not clearly one of the moves")
        return move

    def _sentence(self, text: str) -> int | None:
        body = _LEAD_IN.sub("", text)
        tokens = self._respelt(body)
        numbered = self._numbers.get(tokens[0]) if tokens else None
        # A number alone, or before the move's words as the prompt lists it: "12. hat".
        if numbered is not None and (len(tokens) == 1 or self._worded(tokens[1:]) == numbered):
            return numbered
        if (move := self._worded(tokens)) is not None or "or" not in tokens:
            return move
        traits = [self._trait(self._respelt(part), tokens) for part in re.split(",? or |,", body)]
        clear = min(traits) >= 0 and len(traits) <= self._setup.combine
        return self._setup.question_for(traits) if clear else None

    def _trait(self, part: list[str], whole: list[str]) -> int:
        """One side of an "or", or -1. It may borrow a word, as in "black or brown hair"."""
        found = {self._numbers.get(" ".join(part), self._worded(part))}
        if found == {None} and not all(map(_FILLER.fullmatch, part)):
            found = {self._worded([*part, word]) for word in set(whole)} - {None}
        trait = found.pop() if len(found) == 1 else None
        return -1 if trait is None or trait >= len(self._setup.board.traits) else trait

    def _worded(self, tokens: list[str]) -> int | None:
        return self._actions.get(_key(tokens)) if tokens else None

    def _respelt(self, text: str) -> list[str]:
        """With a plural or a near spelling of a trait's word, never of a name, put right."""
        tokens = _tokens(text)
        for index, word in enumerate(tokens):
            if word.isalpha() and word not in self._words and not _FILLER.fullmatch(word):
                alike = [known for known in self._trait_words if known[0] == word[0]]
                near = [known for known in alike if f"{known}s" == word or known == f"{word}s"]
                tokens[index] = (near or get_close_matches(word, alike, 1, 0.9) or [word])[0]
        return tokens


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(visible(text).casefold())


def _key(tokens: list[str]) -> frozenset[str]:
    return frozenset([word for word in tokens if not _FILLER.fullmatch(word)] or tokens)
