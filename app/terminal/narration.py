"""What the terminal says about each game."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from ...envs.errors import printable
from ..console import print_table, say
from ..play.guess_who import GuessWhoSession
from ..play.hangman import SWITCHES, HangmanSession
from ..play.session import Session, counted
from .prompt import ask, number

Narrated = TypeVar("Narrated", bound=Session[Any])


class Narrator(ABC, Generic[Narrated]):
    prompt: str

    def __init__(self, session: Narrated, player: str) -> None:
        self.session = session
        self._player = player

    def deal_for_a_person(self) -> None:
        self.session.start()

    @abstractmethod
    def instructions(self) -> str: ...

    @abstractmethod
    def tell(self) -> None:
        """Say what the last move brought, and show the position."""

    def offer(self) -> None:
        """Show a person what there is to choose from."""

    def obey(self, command: str) -> bool:
        """Carry out a command of this game's own, if it is one."""
        return False


class HangmanNarrator(Narrator[HangmanSession]):
    prompt = "Guess:"

    def deal_for_a_person(self) -> None:
        ask(
            "Word length (empty for any):",
            lambda text: self.session.start({"length": number(text) if text else None}),
        )

    def instructions(self) -> str:
        switches = " Type cheat, transparent or ghost to switch it on or off."
        return "Type a letter a line." + (switches if self.session.cheater else "")

    def tell(self) -> None:
        session, turn = self.session, self.session.turns[-1]
        if turn.letter:
            swapped = turn.given_up and session.tells_swaps
            say(f"{turn.answer} {turn.confession}" if swapped else turn.answer)
        self._draw()
        if session.over:
            if session.cheater:
                self._replay_swaps()
            say(session.verdict())

    def obey(self, command: str) -> bool:
        cheater = self.session.cheater
        if cheater is None or command not in SWITCHES:
            return False
        setattr(cheater, command, not getattr(cheater, command))
        say(f"{command} is now {'on' if getattr(cheater, command) else 'off'}.")
        self._draw()
        return True

    def _draw(self) -> None:
        say(self.session.engine.text(0))
        fitting = self.session.turns[-1].fitting
        if fitting is not None and not self.session.over:
            say(f"Words that still fit: {fitting:,}")
        say()

    def _replay_swaps(self) -> None:
        rows = [
            (turn.letter, turn.given_up, turn.held, turn.view.shown, f"{turn.fitting:,}")
            for turn in self.session.turns
            if turn.given_up
        ]
        if not rows:
            say("I never swapped my word.")
            return
        columns = ["guess", "I held", "I took", "and showed", "words left"]
        print_table(f"I made {counted(len(rows), 'swap')}", columns, rows, labels=4)


class GuessWhoNarrator(Narrator[GuessWhoSession]):
    prompt = "Ask:"
    _turns_told = 0

    def instructions(self) -> str:
        if self.session.engine.setup.official:
            goal = "Type a name when you dare: the right one wins and a wrong one loses."
        else:
            goal = "You win when one character is left standing."
        return f"Type a question or its number. {goal}"

    def tell(self) -> None:
        session = self.session
        for turn in session.turns[self._turns_told :]:
            say(f"{self._player if turn.mine else 'Opponent'}: {session.told(turn)}")
        self._turns_told = len(session.turns)
        if session.turns:
            say()
        say(session.verdict() if session.over else f"{session.engine.text(0)}\n")

    def offer(self) -> None:
        session = self.session
        standing = len(session.view.standing)
        cells = [
            f"{question + 1:>2}. {session.label(question)} {len(yes)}/{standing - len(yes)}"
            for question, yes in enumerate(session.splits())
            if 0 < len(yes) < standing
        ]
        if cells:
            say("Questions that split them, yes/no:")
            texts = [Text(printable(cell)) for cell in cells]
            Console().print(Columns(texts, padding=(0, 3), column_first=True))
