"""Finding the move in a reply. The last line that names a move must settle on exactly one."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress

from ..arrays import Array
from ..errors import GuessGymError
from .engine import Move

LONGEST_REPLY = 10_000
UNSETTLED, _UNMARKED = "it did not settle on one move", "it had no move in square brackets"

_REASONING = re.compile(r"(?i)<(think(ing)?|reasoning)>|\[THINK\]|\|>analysis|^analysis\w")
_ANSWER = re.compile(r"(?i)</think\w*>|</reasoning>|\[/THINK]|final<\|message\|>|assistantfinal")
_JSON = re.compile(r"""(?s)\{\s*["'](((?!\\boxed).)*\}|.*)""")
# A field that gives a move, unless it lies in a nested object other than a tool call's.
_FIELD = re.compile(
    r"""(?ix) "(?!arguments|parameters|function)\w+": (?:[\s\[,]* \{[^{}]*\})+
    | ["'](?:next_|final_)?(?:guess|move|answer|choice|action|letter|word|question|character)
      \\?["']:\s* (?:\\?(["'])\[?(.*?)\]?\\?\1|(\d+)) \s*[,}]"""
)
_ITEM = r" *(?:[-*•]|\d+[.)]) "
# In order. They leave one kind of mark, and join a list or a heading with what it runs on to.
_REWRITES = {
    r"\r|```\w*|</?tool_call>|<\|\w+\|>|\\[][()]|\\text\w*|\\math\w+|[$`]|\*\*": "",
    r"\\boxed\{+([^{}]*)\}+|<answer>([^<]*)</answer>": r"[\1\2]",
    r"\[[\s\[]{0,40}+([^][]{0,200}[^][\s])[\s\]]*\]": r"[\1]",
    rf"(?m)^({_ITEM}.*)\n(?={_ITEM})|^(\[?\w+\]?) *\n(?=\[?\w+\]? *$)": r"\1\2;",
    r"(?im)^(\W?(if|otherwise|wrong|already|backup|alternat|used|eliminated)[^.\n]*:)\s+": r"\1 ",
    r"(?im)^(?!.*\b(guess|answer|move|choice|is|try|choose)\b.*:)(.*(:| and))\s+(?=\w+$)": r"\2 ",
    r"(?m)(^|;) *(\d+)\. ": r"\1\2) ",
}
_MARK = re.compile(r"\[([^][]+)\]")
_CLAUSE = re.compile(
    r"(?m)(\[[^][]+\]|.)+?([.!?…](?!\S)|;|,(?![\w ,]{0,40} or )|\bso |$|(?<=\])(?= [A-Z])"
    r"|(?= (because|since|as|[-–—]) | \())"
)
# All that may stand beside a move in the clause that plays it. None of it can deny the move.
_CHOICE = re.compile(
    r"""(?ixs) [\s\#>*]* ((now|so):?\ )? (?P<lead>
      (i(['’](ll|d|m)|\ (will|would|think\ i['’]ll))?\ |let(['’]s|\ me)\ )? ((going|like)\ to\ )?
      (guess|try|pick|choose|select|say|ask(\ about)?|name|(go|going|start|begin)\ with
      |start\ by\ guessing)\b (\ (an?|another|the|him|her)\b[\w ]*)?? (:|(?![\w ]*:))
    | (here(['’]s|\ is)\ |i\ think\ )? (my\ |a\ good\ (\w+\ )?|the\ (?!\w*\ ?letter\ is))?
      (best\ |next\ |final\ |first\ )* (guess|answer|move|action|question|choice|letter|word)
      (\ to\ \w+)? ((\ is|\ will\ be|\ would\ be)\b:?|:) | i\ think\b | how\ about\b )?
    [\s*"“]* (?P<move>.*?) (\ (next|now|first|please|is\ my\ guess))? [^\w?]*$"""
)
_OPENER = re.compile(r"(?i)\W*(ok|okay|sure|well|alright)?\W*")
_REASON = re.compile(r"(?i)\b(because|since|as (i|it|that|this))\b[^[.,;!?\n]*|^.* so $")
_CONDITION = re.compile(
    r"(?i)\b(if|unless|when|once|case|otherwise|failing|then|later|afterwards)\b"
)
DOUBT = re.compile(
    r"(?i)n['’]t\b|^\W*or\b|\b(no(?!:)|not|nope|never|cannot|avoid|except|but|however|wait|actually"
    r"|instead|rather|better|maybe|perhaps|unlikely|doubt|already|wrong|was|been|is out|too early"
    r"|scratch|second thoughts?|let me(?! know)|alternativ\w+|backup|example|previously|earlier)\b"
)


class UnreadableReplyError(GuessGymError):
    """The message says why, to the model, and quotes nothing of the reply."""


class ReplyReader(ABC):
    """Knows how a choice is put in English. A game says which words are its moves."""

    @abstractmethod
    def label(self, move: Move) -> str:
        """The move as a person reads it."""

    @abstractmethod
    def read_marked(self, text: str) -> Move | None:
        """The move in a pair of brackets; None where they are not meant for a move."""

    def read_prose(self, text: str, observation: Array) -> Move:
        """The move that a text without brackets is. Raise if it says anything more."""
        raise UnreadableReplyError(_UNMARKED)

    def move_words(self, text: str) -> set[str]:
        """The words of a text that may stand for a move."""
        return set()

    def read_reply(self, reply: str, observation: Array, strict: bool, cut_off: bool) -> Move:
        text = self._answer_in(reply)
        read = {c: self._played(c[0], observation, strict) for c in _CLAUSE.finditer(text)}
        plays = {clause: move for clause, move in read.items() if move is not None}
        # A bare move at the very end may be half of a word or of a number.
        opens = any(c.start() == 0 for c in plays) and re.match(r"\W*(\[|\w+(\n|[.,] \w))", text)
        if cut_off and not opens:
            raise UnreadableReplyError("it was cut off")
        if plays:
            return self._settled(text, plays, 0 if cut_off else [*plays][-1].start())
        if self._marked(text):
            raise UnreadableReplyError(UNSETTLED)
        if strict or not text:
            raise UnreadableReplyError(_UNMARKED if text else "it was empty")
        return self.read_prose(text, observation)

    def _answer_in(self, reply: str) -> str:
        def marks(json: re.Match[str]) -> str:
            values = (text or number for _, text, number in _FIELD.findall(json[0]))
            return ". ".join(f"[{v}]" for v in values if self._marked(f"[{v}]")) or "no move"

        text = _ANSWER.split(reply)[-1].strip()
        if _REASONING.search(text):
            raise UnreadableReplyError("its reasoning was cut short")
        text = _JSON.sub(marks, text[-LONGEST_REPLY:])
        for pattern, replacement in _REWRITES.items():
            text = re.sub(pattern, replacement, text)
        return text.strip()

    def _played(self, clause: str, observation: Array, strict: bool) -> Move | None:
        """The move of a clause that says no more than "I choose this"."""
        plain, marked = _MARK.subn(r"\1", clause.strip())
        # A move may itself be a word such as "first".
        for text in (plain, _CHOICE.sub(r"\g<move>", plain, 1)) if len(plain) < 300 else ():
            with suppress(UnreadableReplyError):
                if marked and (move := self.read_marked(text)) is not None:
                    return move
                if not strict:
                    return self.read_prose(text, observation)
        return None

    def _settled(self, text: str, plays: dict[re.Match[str], Move], place: int) -> Move:
        """The move on the line of `place`, unless the words around it doubt it or name another."""
        line = text.rfind("\n", 0, place) + 1
        clause, move = next(play for play in plays.items() if play[0].start() >= line)
        said, before = clause[0].strip(), text[line : clause.start()]
        # Only a move alone or an answer overrules earlier lines. A sentence may be a plan.
        final = re.search(r"(?i)^\S+$|final|answer", said)
        moves = {m for c, m in plays.items() if c.start() >= line or not (final or "?" in c[0])}
        # What leads up to a mark in earlier sentences is reasoning, and so are stated reasons.
        lead_up = re.split(r"[.!?] ", before + " ")[-1][:-1] if "[" in said else before
        around = _REASON.sub("", text[clause.end() :]) + "\n" + _REASON.sub("", lead_up)
        rival = self.move_words(around) - self.move_words(self.label(move))
        cued = re.search(r"[\[?]", said) or _CHOICE.sub(r"\g<lead>", said, 1)
        stray = not (cued or _OPENER.fullmatch(before))
        doubted = DOUBT.search(around) or _CONDITION.search(before)
        if len(moves | self._marked(around)) > 1 or rival or stray or doubted:
            raise UnreadableReplyError(UNSETTLED)
        return move

    def _marked(self, text: str) -> set[Move]:
        return {move for move in map(self.read_marked, _MARK.findall(text)) if move is not None}
