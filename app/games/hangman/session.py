"""A person's game of Hangman, fair or cheating, and the record of its turns."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ....baselines.advice import Advice
from ....baselines.hangman.advice import rank, spelt
from ....envs.arrays import Array, Ints
from ....envs.core.engine import Options
from ....envs.errors import GuessGymError, quoted
from ....envs.hangman.cheating import CheatingEngine
from ....envs.hangman.engine import HangmanEngine
from ....envs.hangman.view import HangmanView
from ...play import ONLY_GAME, Session, counted


@dataclass(frozen=True)
class HangmanTurn:
    """The position after a guess; a game's first turn is the deal, and has no letter."""

    letter: str
    view: HangmanView
    held: str
    """A secret until the end, except in ghost mode."""
    given_up: str | None
    """A secret until the end, unless the turn was transparent."""
    transparent: bool
    fitting: int | None
    families: dict[str, int]
    """Each board that the cheater could have answered with, and how many words gave it."""

    @property
    def answer(self) -> str:
        found = self.view.shown.count(self.letter)
        if not found:
            return f"No “{self.letter}”."
        return f"Yes, “{self.letter}” is in {counted(found, 'place')}."


class HangmanSession(Session[HangmanEngine]):
    default_agent = "candidates"
    defaults: ClassVar = {"words": "common", "split": "all", "transparent": True}
    turns: list[HangmanTurn]

    @property
    def cheater(self) -> CheatingEngine | None:
        return self.engine if isinstance(self.engine, CheatingEngine) else None

    @property
    def list_name(self) -> str:
        words = self.engine.arguments["words"]
        return Path(words).name if isinstance(words, str | Path) else "your list"

    @property
    def switches(self) -> dict[str, bool]:
        names = ("cheat", "transparent", "ghost") if self.cheater else ()
        return {name: getattr(self.cheater, name) for name in names}

    def tells_truth(self, turn: HangmanTurn) -> bool:
        """Whether a person may know if the cheater swapped at this turn, and from what."""
        return turn.transparent or (self.over and self.cheater is not None)

    def start(self, options: Options | None = None) -> None:
        self.engine.deal(ONLY_GAME, options)
        self.turns = [self._turn("", {})]

    def label(self, action: int) -> str:
        return self.engine.setup.alphabet[action]

    def rank(self, observation: Array) -> Advice:
        return rank(self.engine.setup, observation)

    def action_for(self, text: str) -> int:
        alphabet, letter = self.engine.setup.alphabet, spelt(text, self.engine.setup.alphabet)
        if len(letter) != 1:
            raise GuessGymError(f"a guess is one letter, not {quoted(text)}")
        if letter not in alphabet:
            raise GuessGymError(f"{quoted(text)} is not in this game's alphabet, {alphabet}")
        return alphabet.index(letter)

    def verdict(self) -> str:
        last = self.turns[-1]
        if self.won:
            return f"Won with {counted(last.view.mistakes, 'mistake')}: the word was “{last.held}”."
        return f"Lost: the word was “{last.held}”. No lives are left."

    def _play(self, actions: Ints) -> None:
        letter, shown = self.label(actions[0]), self.turns[-1].view.shown
        sizes = self.cheater.families(0, actions[0]) if self.cheater else {}
        families = {with_letter(shown, letter, places): size for places, size in sizes.items()}
        self.engine.play(actions)
        self.turns.append(self._turn(letter, families))

    def _turn(self, letter: str, families: dict[str, int]) -> HangmanTurn:
        cheater = self.cheater
        given_up = cheater.swapped_from(0) if cheater else None
        fitting = int(cheater.fitting_counts[0]) if cheater else None
        transparent = bool(cheater and cheater.transparent)
        view, held = self.engine.view(0), self.engine.secrets(0)["word"]
        return HangmanTurn(letter, view, held, given_up, transparent, fitting, families)


def with_letter(shown: str, letter: str, places: int) -> str:
    """The board with a letter written in the places of a bit mask."""
    return "".join(letter if places >> place & 1 else old for place, old in enumerate(shown))


def places_in(word: str, letter: str) -> int:
    return sum(1 << place for place, there in enumerate(word) if there == letter)
