"""Reading a person's lines."""

import io
import sys
from collections.abc import Callable
from typing import TypeVar

from ...envs.errors import GuessGymError, printable, quoted
from ..console import say

Meaning = TypeVar("Meaning")

YES = ("y", "yes")
NO = ("n", "no")

_MOST_ECHOED = 80


def ask(prompt: str, understand: Callable[[str], Meaning]) -> Meaning:
    """Ask until `understand` raises no GuessGymError. `quit` is the end of input: EOFError."""
    while True:
        line = _read(prompt)
        if line.lower() == "quit":
            raise EOFError
        try:
            return understand(line)
        except GuessGymError as slip:
            say_slip(slip)


def say_slip(slip: GuessGymError) -> None:
    say(f"  ! {slip}")


def number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise GuessGymError(f"{quoted(text)} is not a number") from None


def yes_or_no(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise GuessGymError(f"answer yes or no, not {quoted(text)}")
    return text.lower() in YES


def tolerate_any_bytes() -> None:
    """Undecodable input becomes a typo instead of a crash."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")


def _read(prompt: str) -> str:
    print(printable(prompt), end=" ", flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line:
        say()
        raise EOFError
    line = line.removeprefix("\N{BYTE ORDER MARK}").strip()
    if not sys.stdin.isatty():
        # No terminal has echoed it, and the transcript should read the same.
        say(line[:_MOST_ECHOED])
    return line
