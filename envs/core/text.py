"""What the games' text forms share in reading a language model's reply."""

import re
from collections.abc import Callable

from ..errors import GuessGymError

LONGEST_REPLY = 10_000

_MARKED = re.compile(
    r"\[\s*([^\[\]\n]{1,200})\]|\\boxed\{(?:\\\w+\{)?([^{}]{1,200})\}|<answer>([^<]{1,200})</answer>"
)


class UnreadableReplyError(GuessGymError):
    """The message says why, to the model, and quotes nothing of the reply."""


def gist(reply: str, normalize: Callable[[str], str]) -> tuple[str, list[str]]:
    """The reply after any reasoning, and what it puts in brackets, last first."""
    if not (text := normalize(reply.rpartition("</think>")[2][-LONGEST_REPLY:])):
        raise UnreadableReplyError("it was empty")
    return text, ["".join(groups) for groups in reversed(_MARKED.findall(text))]
