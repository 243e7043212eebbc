"""A game as text: what its text form gives, and the dialogue that is built on one."""

import math
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import GuessGymError, no_optimum, quoted, switch, unknown, whole_number
from .engine import PASS, WAIT, Engine, Move
from .players import Actor
from .replies import ReplyReader, UnreadableReplyError

__all__ = ["TextForm", "UnreadableReplyError"]

_PART = re.compile(r"\{(rules|news|position|request)\}")


class TextForm(ReplyReader):
    """A game's `text` part. It is made from an engine, and speaks from observations alone."""

    rules: str
    request: str
    """Asks for a move in the form of `reply_for`."""
    cost = "a turn"
    """What a wasted turn costs."""
    vocabulary = ""
    """The game's own text in the longest position, which sizes the observation space."""
    tools: type | None = None
    """A class with a method for each kind of move, for `tool_environment`."""
    lowest_return = -1
    """No game's total reward is lower."""

    def __init__(self, engine: Any, whole_words: bool = False) -> None:
        self.setup = engine.setup

    @abstractmethod
    def position(self, observation: Array) -> str:
        """All that a player needs to know to move."""

    def label(self, move: Move) -> str:
        return move if isinstance(move, str) else str(self.setup.action_labels[move])

    def is_open(self, move: Move, observation: Array) -> bool:
        return isinstance(move, str) or bool(self.setup.allowed(observation)[move])

    def reply_for(self, action: int) -> str:
        """The reply that takes this action."""
        return f"[{self.label(action)}]"

    def call_for(self, action: int) -> tuple[str, str]:
        """The tool that takes this action, and its argument."""
        raise NotImplementedError

    def outcome(self, move: Move, before: Array, after: Array) -> str:
        """What came of the last move, as a sentence."""
        return ""

    def remark_on(self, words: str) -> str:
        """A sentence to go before the outcome, where a move was not played as it was worded."""
        return ""

    def may_export(self, secrets: dict[str, Any]) -> bool:
        """Whether a game with these secrets may go into training data."""
        return True

    def compare(self, move: Move, best: int, observation: Array) -> float:
        """From 0 to 1, where 1 is as good as `best`."""
        return float(move == best)


class Turn(NamedTuple):
    move: Move
    info: dict[str, Any]
    penalty: float = 0.0
    remark: str = ""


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
        regret: bool = False,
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
        if switch("regret", regret) and whole_words:
            raise no_optimum("where whole words may be guessed", "leave out whole_words")
        self._solver = engine.game.solver_for(engine) if regret else None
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
            outcome = form.outcome(last.move, self._seen[game], observation)
            parts["news"] = f"{last.remark} {outcome}".strip()
        self._seen[game], parts["request"] = observation.copy(), form.request
        if won is not None:
            parts["request"] = f"The game is over, and you {'won' if won else 'did not win'}."
            self.forget(game)
        if callable(self._prompt):
            return self._prompt({**parts, "observation": observation.copy()})
        if self._prompt:
            return _PART.sub(lambda name: parts[name[1]], self._prompt)
        return "\n\n".join(filter(None, parts.values()))

    def read(self, game: int, reply: object, cut_off: bool = False) -> Turn:
        """The turn that answers the game's last prompt. A finished game ignores its reply."""
        if not isinstance(reply, str):
            raise GuessGymError(f"a reply must be text, not {quoted(reply)}; see reply_for")
        if game not in self._seen:
            return Turn(PASS, {})
        seen = self._seen[game]
        turn = self._turn(game, reply, cut_off)
        if self._best:
            best = int(self._best.act(seen[None].copy(), lambda: np.zeros(1))[0])
            reward = self.form.compare(turn.move, best, seen) if "move" in turn.info else 0.0
            turn.info.update(best_move=self.form.label(best), move_reward=reward)
        if self._solver:
            action = max(PASS, int(turn.move))
            (values,), (exact,) = self._solver.values_for(seen[None], np.array([action]))
            cost = 0.0 if turn.move == WAIT else float(values.max() - values[action])
            turn.info.update(regret=cost, regret_exact=bool(exact))
        self._last[game] = turn
        return turn

    def _turn(self, game: int, reply: str, cut_off: bool) -> Turn:
        tries = self._tries.pop(game, 0)
        try:
            reading = self.form.read_reply(reply, self._seen[game], self._strict, cut_off)
        except UnreadableReplyError as reason:
            again = tries < self._retries
            self._tries[game] = tries + 1 if again else 0
            return Turn(WAIT if again else PASS, {"unreadable": str(reason)}, self._penalty)
        info = {"move": self.form.label(reading.move)}
        return Turn(reading.move, info, remark=self.form.remark_on(reading.words))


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
