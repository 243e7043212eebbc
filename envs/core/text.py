"""A game as text: what its text form gives, and the dialogue that is built on one."""

import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import GuessGymError, no_optimum, quoted, switch, unknown, whole_number
from .engine import PASS, WAIT, Engine, Move
from .players import Actor

__all__ = ["TextForm", "UnreadableReplyError"]

LONGEST_REPLY = 10_000
UNSETTLED, _UNMARKED = "it did not settle on one move", "it had no move in square brackets"

_REASONING = re.compile(r"(?i)<think(ing)?>|\[THINK\]|<\|channel\|>analysis|^analysis\w")
_REASONING_END = re.compile(r"(?i)</think\w*>|\[/THINK\]|\|>final<\|message\|>|assistantfinal")
_JSON = re.compile(r"""(?s)\{\s*["'](.*\}|.*)""")
_KEY = "(?:next_|final_)?(?:guess|move|answer|choice|action|letter|word|question|character)"
_FIELD = re.compile(rf"""(?i)["']{_KEY}\\?["']:\s*(?:\\?(["'])\[?(.*?)\]?\\?\1|(\d+))\s*[,}}]""")
_ITEM = r" *(?:[-*•]|\d+[.)]) "
# In order. They leave one kind of mark, and make one line of a list, which only offers moves.
_REWRITES = {
    r"\r|```\w*|</?tool_call>|<\|\w+\|>|\\[][()]|\\text\w*|\\math\w+|[$`]|\*\*": "",
    r"\\boxed\{+([^{}]*)\}+|<answer>([^<]*)</answer>": r"[\1\2]",
    r"\[[\s\[]*+([^][]{0,200}[^][\s])[\s\]]*\]": r"[\1]",
    rf"(?m)^({_ITEM}.*)\n(?={_ITEM})|^(\[?\w+\]?) *\n(?=\[?\w+\]? *$)": r"\1\2;",
    r"(?im)^(\W*(if|otherwise|wrong|already|backup|alternative)[^.\n]*:)\s+": r"\1 ",
    r"(?m)(^|;) *(\d+)\. ": r"\1\2) ",
}
_MARK = re.compile(r"\[([^][]+)\]")
_CLAUSE = re.compile(
    r"(?m)(\[[^][]+\]|.)+?([.!?…]+(?!\S)|;|,(?![\w ,]{0,40} or )|\bso |$|(?<=\])(?= [A-Z])"
    r"|(?= (because|since|as|[-–—]) | \())"
)
# All that may stand beside a move in the clause that plays it. None of it can deny the move.
_CHOICE = re.compile(
    r"""(?ixs) [\s\#>*]* ((now|so):?\ )? ((i\ think\b | how\ about\b
    | (i(['’](ll|d|m)|\ (will|would|think\ i['’]ll))?\ |let(['’]s|\ me)\ )? ((going|like)\ to\ )?
      (guess|try|pick|choose|select|say|ask(\ about)?|name|(go|going|start)\ with)\b
    | (here(['’]s|\ is)\ )? (my\ |the\ (?!\w*\ ?letter\ is))? (best\ |next\ |final\ |first\ )*
      (guess|answer|move|question|choice|letter)(\ to\ \w+)?(\ is\b|\ will\ be\b|(?=:)) ):? )?
    [\s*"“]* (?P<move>.*?) (\ (next|now|first|please|is\ my\ guess))? [\s.,;!…*"”]*$"""
)
_REASON = re.compile(r"(?i)\b(because|since|as (i|it|that|this))\b[^[.,;!?\n]*|[^.!?\n]* so $")
_CONDITION = re.compile(r"(?i)\b(if|unless|otherwise|failing|then|later|after that|next turn)\b")
DOUBT = re.compile(
    r"(?i)n['’]t\b|^\W*or\b|\b(no|not|nope|never|cannot|avoid|except|but|however|wait|actually"
    r"|instead|rather|better|maybe|perhaps|unlikely|doubt|already|wrong|was|been|is out|scratch"
    r"|second thoughts?|let me(?! know)|alternativ\w+|backup|example|previously|earlier)\b"
)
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
    tools: type | None = None
    """A class with a method for each kind of move, for `tool_environment`."""
    lowest_return = -1
    """No game's total reward is lower."""

    def __init__(self, engine: Any, whole_words: bool = False) -> None:
        self.setup = engine.setup

    @abstractmethod
    def position(self, observation: Array) -> str:
        """All that a player needs to know to move."""

    @abstractmethod
    def read_marked(self, text: str) -> Move | None:
        """The move in a pair of brackets; None where they are not meant for a move."""

    def read_prose(self, text: str, observation: Array) -> Move:
        """The move that a text without brackets is. Raise if it says anything more."""
        raise UnreadableReplyError(_UNMARKED)

    def move_words(self, text: str) -> set[str]:
        """The words of a text that may stand for a move."""
        return set()

    def label(self, move: Move) -> str:
        """The move as a person reads it."""
        return move if isinstance(move, str) else str(self.setup.action_labels[move])

    def reply_for(self, action: int) -> str:
        """The reply that takes this action."""
        return f"[{self.label(action)}]"

    def call_for(self, action: int) -> tuple[str, str]:
        """The tool that takes this action, and its argument."""
        raise NotImplementedError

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

    def read(self, game: int, reply: object, cut_off: bool = False) -> Turn:
        """The turn that answers the game's last prompt. A finished game ignores its reply."""
        if not isinstance(reply, str):
            raise GuessGymError(f"a reply must be text, not {quoted(reply)}; see reply_for")
        if game not in self._seen:
            return Turn(PASS, {})
        seen, tries = self._seen[game], self._tries.pop(game, 0)
        try:
            move = self._move(reply, seen, cut_off)
            turn = Turn(move, {"move": self.form.label(move)})
        except UnreadableReplyError as reason:
            again = tries < self._retries
            self._tries[game] = tries + 1 if again else 0
            turn = Turn(WAIT if again else PASS, {"unreadable": str(reason)}, self._penalty)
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

    def _move(self, reply: str, observation: Array, cut_off: bool) -> Move:
        """The last line that names a move must settle on exactly one."""
        form, text = self.form, self._answer_in(reply)
        played = ((found, self._played(found[0], observation)) for found in _CLAUSE.finditer(text))
        plays = [(clause, move) for clause, move in played if move is not None]
        opens = bool(plays) and plays[0][0].start() == 0
        # A bare move at the very end may be half of a word or of a number.
        if cut_off and not (opens and re.match(r"[\s*]*(\[|\w+(\n|[.,] \w))", text)):
            raise UnreadableReplyError("it was cut off")
        if not plays:
            if any(form.read_marked(mark) is not None for mark in _MARK.findall(text)):
                raise UnreadableReplyError(UNSETTLED)
            if self._strict or not text:
                raise UnreadableReplyError(_UNMARKED if text else "it was empty")
            return form.read_prose(text, observation)
        last, move = plays[-1]
        # What follows an opening move is a plan for later turns, unless it is a move alone.
        bare = " " not in last[0].strip()
        start = 0 if opens and (cut_off or not bare) else text.rfind("\n", 0, last.start()) + 1
        before = _REASON.sub("", text[start : last.start()])
        around = _REASON.sub("", text[last.end() :]) + "\n" + before
        moves = {other for clause, other in plays if clause.start() >= start}
        moves.update(
            each for each in map(form.read_marked, _MARK.findall(around)) if each is not None
        )
        others = len(moves) > 1 or form.move_words(around) - form.move_words(form.label(move))
        stray = bare and "[" not in last[0] and " " in text[start : last.start()].strip()
        if others or stray or DOUBT.search(around) or _CONDITION.search(before):
            raise UnreadableReplyError(UNSETTLED)
        return move

    def _answer_in(self, reply: str) -> str:
        def marks(json: re.Match[str]) -> str:
            values = (text or number for _, text, number in _FIELD.findall(json[0]))
            moves = [f"[{value}]" for value in values if self.form.read_marked(value) is not None]
            return ". ".join(moves) or "no move"

        text = _REASONING_END.split(reply)[-1].strip()
        if _REASONING.search(text):
            raise UnreadableReplyError("its reasoning was cut short")
        text = _JSON.sub(marks, text[-LONGEST_REPLY:])
        for pattern, replacement in _REWRITES.items():
            text = re.sub(pattern, replacement, text)
        return text.strip()

    def _played(self, clause: str, observation: Array) -> Move | None:
        """The move of a clause that says no more than "I choose this"."""
        plain, marked = _MARK.subn(r"\1", clause.strip())
        # A move may itself be a word such as "first".
        for text in (plain, _CHOICE.sub(r"\g<move>", plain, 1)) if len(plain) < 300 else ():
            with suppress(UnreadableReplyError):
                if marked and (move := self.form.read_marked(text)) is not None:
                    return move
                if not self._strict:
                    return self.form.read_prose(text, observation)
        return None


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
