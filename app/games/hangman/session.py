"""A person's game of Hangman, fair or cheating, and the record of its turns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from ....baselines.advice import Advice
from ....baselines.hangman.advice import rank, spelt
from ....envs.arrays import Array, Ints
from ....envs.core.engine import Options
from ....envs.core.spec import GameSpec
from ....envs.errors import GuessGymError, quoted
from ....envs.hangman.cheating import CheatingEngine
from ....envs.hangman.engine import HangmanEngine
from ....envs.hangman.slurs import is_slur
from ....envs.hangman.view import HangmanView
from ....envs.hangman.weights import EQUILIBRIUM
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
    """Each board that a cheater could answer with, and its words; none if it could not cheat."""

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

    def __init__(
        self, game: GameSpec, settings: Options, seed: int | None = None, sample: bool = False
    ) -> None:
        self.equilibrium_host = settings.get("word_weights") == EQUILIBRIUM
        # That host is solved a length at a time, so it waits until the game's length is known.
        # On test words it is refused, which need not wait.
        unseen = game.part("engine").for_scoring(settings).get("split") == "test"
        length_known = isinstance(settings.get("length"), int)
        self._host_waits = self.equilibrium_host and not (length_known or unseen)
        if self._host_waits:
            settings = {**settings, "word_weights": None}
        super().__init__(game, settings, seed, sample)
        if self._host_waits:
            self.caption = game.caption({**self.engine.arguments, "word_weights": EQUILIBRIUM})
        words = self.engine.arguments["words"]
        self.list_name = Path(words).name if isinstance(words, str | Path) else "your list"

    @property
    def cheater(self) -> CheatingEngine | None:
        return self.engine if isinstance(self.engine, CheatingEngine) else None

    @property
    def switches(self) -> dict[str, bool]:
        names = ("cheat", "transparent", "ghost") if self.cheater else ()
        return {name: getattr(self.cheater, name) for name in names}

    def tells_truth(self, turn: HangmanTurn) -> bool:
        """Whether a person may know if the cheater swapped at this turn, and from what."""
        return turn.transparent or (self.over and self.cheater is not None)

    def start(self, options: Options | None = None) -> None:
        self.engine.deal(ONLY_GAME, options)
        if self._host_waits:
            # Each length keeps its share of the list, so an even deal may choose it.
            self.solve_host(len(self.engine.view(0).shown))
            self.engine.deal(ONLY_GAME, options)
        self.turns = [self._turn("", {})]

    def solve_host(self, length: int) -> None:
        """Go on with words of this length alone, as the equilibrium host draws them."""
        chosen = {"length": length, "word_weights": EQUILIBRIUM}
        even = self.engine
        arguments = {**even.arguments, **even.loaded_arguments(), **self.switches, **chosen}
        self.engine = self.game.make_engine(1, arguments)
        self.engine.streams.states[:] = even.streams.states
        self._actors.clear()
        self._host_waits = False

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
        word = starred(last.held)
        if self.won:
            return f"Won with {counted(last.view.mistakes, 'mistake')}: the word was “{word}”."
        return f"Lost: the word was “{word}”. No lives are left."

    @property
    def view(self) -> HangmanView:
        view = self.engine.view(0)
        return replace(view, faint=view.faint and starred(view.faint))

    def position(self) -> str:
        return self.view.text()

    def _play(self, actions: Ints) -> None:
        letter, shown = self.label(actions[0]), self.turns[-1].view.shown
        sizes = self._answers_open_to_cheater(actions[0])
        families = {with_letter(shown, letter, places): size for places, size in sizes.items()}
        self.engine.play(actions)
        self.turns.append(self._turn(letter, families))

    def _answers_open_to_cheater(self, action: int) -> dict[int, int]:
        cheater = self.cheater
        if cheater is None or not cheater.cheat:
            return {}
        threshold = cheater.cheat_threshold
        if threshold is not None and cheater.fitting_counts[0] > threshold:
            return {}
        return cheater.families(0, action)

    def _turn(self, letter: str, families: dict[str, int]) -> HangmanTurn:
        cheater = self.cheater
        given_up = cheater.swapped_from(0) if cheater else None
        fitting = int(cheater.fitting_counts[0]) if cheater else None
        transparent = bool(cheater and cheater.transparent)
        view, held = self.engine.view(0), self.engine.secrets(0)["word"]
        return HangmanTurn(letter, view, held, given_up, transparent, fitting, families)


def starred(word: str, kept: str = "") -> str:
    """The word as a person is shown it: a slur has stars for all but the letters `kept`."""
    if not is_slur(word):
        return word
    return "".join(letter if letter in kept else "*" for letter in word)


def with_letter(shown: str, letter: str, places: int) -> str:
    """The board with a letter written in the places of a bit mask."""
    return "".join(letter if places >> place & 1 else old for place, old in enumerate(shown))


def places_in(word: str, letter: str) -> int:
    return sum(1 << place for place, there in enumerate(word) if there == letter)
