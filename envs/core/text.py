"""A game as text: what its text form gives, and the dialogue that is built on one."""

import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import GuessGymError, quoted, switch, unknown, whole_number
from .engine import PASS, WAIT, Engine, Move
from .players import Actor

__all__ = ["TextForm", "UnreadableReplyError"]

LONGEST_REPLY = 10_000
DENIAL = re.compile(r"\b(no|not|never|nor|cannot|avoid|except|already|instead of)\b|n['’]t\b")

_MARKED = re.compile(
    r"\[\s*([^\[\]\n]{1,200})\]|\\boxed\{(?:\\\w+\{)?([^{}]{1,200})\}|<answer>([^<]{1,200})</answer>"
)
# As in "It is not [Max]" and "[e] or [t]".
_HEDGE = re.compile(r"(\bnot|n['’]t|\],? or) $", re.IGNORECASE)
_PART = re.compile(r"\{(rules|news|position|request)\}")


class UnreadableReplyError(GuessGymError):
    """The message says why, to the model, and quotes nothing of the reply."""


class TextForm(ABC):
    """A game's `text` part. It is made from an engine, and speaks from observations alone."""

    rules: str
    request: str
    """Asks for a move in the form of `reply_for`."""
    cost = "a turn"
    """What a wasted turn costs."""
    vocabulary = ""
    """The game's own text in the longest position, which sizes the observation space."""

    def __init__(self, engine: Any, whole_words: bool = False) -> None:
        self.setup = engine.setup

    @abstractmethod
    def position(self, observation: Array) -> str:
        """All that a player needs to know to move."""

    @abstractmethod
    def read_marked(self, text: str) -> Move | None:
        """The move in a pair of brackets; None where they are not meant for a move."""

    def read_prose(self, text: str, observation: Array) -> Move:
        """The move in a reply that marks none. Raise unless it is clearly one move."""
        raise UnreadableReplyError("it had no move in square brackets")

    def label(self, move: Move) -> str:
        """The move as a person reads it."""
        return move if isinstance(move, str) else str(self.setup.action_labels[move])

    def reply_for(self, action: int) -> str:
        """The reply that takes this action."""
        return f"[{self.label(action)}]"

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        """What came of the last move, as a sentence."""
        return ""

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """From 0 to 1, where 1 is as good as `best`."""
        return float(move == best)


class Turn(NamedTuple):
    move: Move
    info: dict[str, Any]
    penalty: float = 0.0


class Dialogue:
    """Prompts for the games of a batch, and the moves in the replies. See `TextGame`."""

    def __init__(
        self,
        engine: Engine[Any],
        *,
        whole_words: bool = False,
        prompt: str | Callable[[Mapping[str, Any]], str] | None = None,
        strict: bool = False,
        retries: int = 0,
        unreadable_penalty: float = 0.0,
        best: Any = False,
        **misspelt: Any,
    ) -> None:
        for name in misspelt:
            raise unknown("text option", name, Dialogue.__init__.__kwdefaults__ or ())
        self.form: TextForm = engine.game.part("text")(engine, switch("whole_words", whole_words))
        if not (prompt is None or callable(prompt) or "{position}" in str(prompt)):
            raise GuessGymError(f"prompt is a function or text with {{position}}: {quoted(prompt)}")
        penalty: object = unreadable_penalty
        if not isinstance(penalty, Real) or not 0 <= float(penalty) < math.inf:
            raise GuessGymError(f"unreadable_penalty must be 0 or more, not {quoted(penalty)}")
        self._prompt, self._penalty = prompt, float(penalty)
        self._strict = switch("strict", strict)
        self._retries = whole_number("retries", retries, 0, 100)
        self._best = None if best is False or best is None else _best_player(engine, best)
        self._seen: dict[int, Array] = {}
        self._last: dict[int, Turn] = {}
        self._tries: dict[int, int] = {}

    def forget(self, game: int) -> None:
        """This game starts afresh."""
        for kept in (self._seen, self._last, self._tries):
            kept.pop(game, None)

    def prompt(self, game: int, observation: Array, won: bool | None = None) -> str:
        """`won` is None while the game goes on."""
        form, last = self.form, self._last.get(game)
        parts = {"rules": form.rules, "news": "", "position": form.position(observation)}
        if self._retries:
            parts["rules"] += f" Each turn allows {self._retries + 1} tries at a readable reply."
        if last and "unreadable" in last.info:
            cost = "Try again." if last.move == WAIT else f"That cost {form.cost}."
            parts["news"] = f"Your last reply could not be read: {last.info['unreadable']}. {cost}"
        elif last:
            parts["news"] = form.outcome(last.move, self._seen[game], observation)
        self._seen[game], parts["request"] = observation.copy(), form.request
        if won is not None:
            parts["request"] = f"The game is over, and you {'won' if won else 'did not win'}."
            self.forget(game)
        if callable(self._prompt):
            return self._prompt({**parts, "observation": observation.copy()})
        if self._prompt:
            return _PART.sub(lambda name: parts[name[1]], self._prompt)
        return "\n\n".join(filter(None, parts.values()))

    def read(self, game: int, reply: object) -> Turn:
        """The turn that answers the game's last prompt. A finished game ignores its reply."""
        if not isinstance(reply, str):
            raise GuessGymError(f"a reply must be text, not {quoted(reply)}; see reply_for")
        if game not in self._seen:
            return Turn(PASS, {})
        seen, tries = self._seen[game], self._tries.pop(game, 0)
        try:
            move = self._move(reply, seen)
            turn = Turn(move, {"move": self.form.label(move)})
        except UnreadableReplyError as reason:
            again = tries < self._retries
            self._tries[game] = tries + 1 if again else 0
            turn = Turn(WAIT if again else PASS, {"unreadable": str(reason)}, self._penalty)
        if self._best:
            best = int(self._best.act(seen[None].copy(), lambda: np.zeros(1))[0])
            reward = self.form.compare(turn.move, best, seen) if "move" in turn.info else 0.0
            turn.info.update(best_move=self.form.label(best), move_reward=reward)
        self._last[game] = turn
        return turn

    def _move(self, reply: str, observation: Array) -> Move:
        text = reply.rpartition("</think>")[2]
        if "<think>" in text:
            raise UnreadableReplyError("its reasoning was cut short")
        if not (text := text[-LONGEST_REPLY:].strip()):
            raise UnreadableReplyError("it was empty")
        for mark in reversed(list(_MARKED.finditer(text))):
            if (move := self.form.read_marked("".join(mark.groups("")))) is not None:
                if _HEDGE.search(text, max(0, mark.start() - 12), mark.start()):
                    raise UnreadableReplyError("it did not settle on one move")
                return move
        if self._strict:
            raise UnreadableReplyError("it had no move in square brackets")
        return self.form.read_prose(text, observation)


def _best_player(engine: Engine[Any], best: Any) -> Actor:
    game, setup = engine.game, engine.setup
    if best is not True and not isinstance(best, str | os.PathLike):
        return Actor(best, setup, "best player")
    scoring = game.part("scoring")(engine)
    names = [n for n in scoring.references() if n not in scoring.bounds] if best is True else [best]
    refusal = GuessGymError(f"{game.name} has no reference player, so best must name an agent")
    for name in names:
        try:
            player = game.load_player(name, setup, seed=0, other_side=engine.other_side())
            return Actor(player, setup, "best player")
        except GuessGymError as error:
            refusal = error
    raise refusal
