"""Play in a terminal, or through a pipe."""

import io
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

from ..envs.errors import GuessGymError, printable, quoted
from .console import say
from .play import Narrator

Meaning = TypeVar("Meaning")

YES = ("y", "yes")
NO = ("n", "no")

_MOST_ECHOED = 80
_SECONDS_A_WATCHED_MOVE = 0.7


def play(narrator: Narrator[Any], adviser: str) -> None:
    say(narrator.session.caption)
    narrator.deal()
    _explain(narrator, adviser)
    narrator.tell()
    while not narrator.session.over:
        narrator.offer()
        while (action := ask(narrator.prompt, lambda line: _take(line, narrator, adviser))) is None:
            pass
        narrator.session.move(action)
        narrator.tell()


def watch(narrator: Narrator[Any], agent: str) -> None:
    session = narrator.session
    session.start()
    say(session.caption)
    narrator.tell()
    while not session.over:
        action = session.hint(agent)
        if sys.stdout.isatty():
            time.sleep(_SECONDS_A_WATCHED_MOVE)
        session.move(action)
        narrator.tell()


def _explain(narrator: Narrator[Any], adviser: str) -> None:
    say(narrator.instructions())
    say(f"? gives a hint from {adviser}, and ? AGENT one from another. quit leaves.\n")


def _take(line: str, narrator: Narrator[Any], adviser: str) -> int | None:
    """The move on a line, or None for a command. Moves come first: a trait may have any name."""
    session = narrator.session
    try:
        action: int = session.action_for(line)
    except GuessGymError:
        if line and not _obey(line, narrator, adviser):
            raise
        return None
    session.checked(action)
    return action


def _obey(line: str, narrator: Narrator[Any], adviser: str) -> bool:
    session = narrator.session
    command, _, rest = ("hint " + line[1:] if line.startswith("?") else line).partition(" ")
    if command.lower() == "hint":
        agent = rest.strip() or adviser
        if agent.lower() in session.game.agent_names():
            agent = agent.lower()
        say(f"{agent} would try “{session.label(session.hint(agent))}”.")
    elif line.lower() == "help":
        say(f"The agents are {', '.join(session.game.agent_names())}.")
        _explain(narrator, adviser)
    elif (name := line.lower()) in session.switches:
        session.switch({name: not session.switches[name]})
        say(f"{name} is now {'on' if session.switches[name] else 'off'}.")
        say(f"{session.position()}\n")
    else:
        return False
    return True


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


class Secret(ABC):
    """What a person is thinking of, as far as their answers to an agent tell.

    The engine wants a secret, so after each answer it is dealt a stand-in that fits all the
    answers, and the moves so far are played again.
    """

    def __init__(self) -> None:
        self.answers: dict[int, int] = {}
        """By action."""
        self._asked: list[int] = []
        self._replay(self.answers)

    @abstractmethod
    def _replay(self, answers: dict[int, int]) -> None:
        """Raises, changing nothing, where no stand-in fits: that is a contradiction."""

    def answer(self, action: int, answer: int) -> None:
        self._replay(self.answers | {action: answer})
        self.answers[action] = answer

    def undo(self) -> None:
        self.answers = dict(list(self.answers.items())[:-1])
        self._replay(self.answers)

    def next_question(self, choose: Callable[[], int]) -> int:
        """After an undo the same question comes again, even from a random agent."""
        del self._asked[len(self.answers) + 1 :]
        if len(self._asked) == len(self.answers):
            self._asked.append(choose())
        return self._asked[-1]

    def ask(self, prompt: str, understand: Callable[[str], int]) -> None:
        """Take the answer to the latest question, or an undo."""

        def take(text: str) -> None:
            if text.lower() == "undo":
                self.undo()
            else:
                self.answer(self._asked[-1], understand(text))

        ask(prompt, take)


def contradiction(earlier: str) -> GuessGymError:
    return GuessGymError(f"that contradicts an earlier answer: you said {earlier}")


def stands(check: Callable[[], None]) -> bool:
    try:
        check()
    except GuessGymError as slip:
        say_slip(slip)
        return False
    return True
