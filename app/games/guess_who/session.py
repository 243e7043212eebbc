"""A person's game of Guess Who, and the record of both players' turns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Ints
from ....envs.core.engine import Options
from ....envs.errors import GuessGymError, unknown
from ....envs.guess_who.engine import GuessWhoEngine
from ....envs.guess_who.rules import AGENT, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.guess_who.view import GuessWhoView
from ....envs.hangman.word_sources import normalize
from ...play import ONLY_GAME, Session, counted


class Turn(NamedTuple):
    mine: bool
    action: int
    yes: bool
    left: int
    """How many characters the mover then had standing."""


class _RecordingState(GuessWhoState):
    """The opponent moves inside the engine's step, so its moves are noted here."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(1, setup)
        self.turns: list[Turn] = []

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        super().move(seat, games, actions)
        for action in actions.tolist():
            standing = self.view(seat, 0, over=False).standing
            asked = action < self.setup.question_count
            yes = self.setup.answers[action, standing[0]] if asked else self.winners[0] == seat
            self.turns.append(Turn(seat == AGENT, action, bool(yes), len(standing)))


class GuessWhoSession(Session[GuessWhoEngine]):
    default_agent = "greedy"
    turns: list[Turn]

    @property
    def view(self) -> GuessWhoView:
        return self.engine.view(0)

    def start(self, options: Options | None = None) -> None:
        state = self.engine.state = _RecordingState(self.engine.setup)
        self.turns = state.turns
        self.engine.deal(ONLY_GAME, options)
        if not state.undecided(ONLY_GAME)[0]:
            # The opponent's first move decided it, which the engine tells at the next step.
            self._play(np.zeros(1, np.int64))

    def label(self, action: int) -> str:
        setup = self.engine.setup
        label = setup.action_labels[action]
        if action >= len(setup.board.traits):
            return label
        return label.replace("_", " ").rstrip("?") or label

    def action_for(self, text: str) -> int:
        """A question by its words or its number, or a character by name."""
        setup = self.engine.setup
        labels = [self.label(action) for action in range(setup.action_count)]
        action, character = _find(text, labels), _find(text, setup.board.names)
        if action is not None:
            return action
        number = _find(text, [str(question + 1) for question in range(setup.question_count)])
        if number is not None:
            return number
        if character is None:
            character = _find(re.sub(r"(?i)^is it ", "", text), setup.board.names)
        if character is None:
            raise unknown("question", text, labels)
        if not setup.official:
            raise GuessGymError(
                "nobody is named under these rules: the first to have one character standing wins"
            )
        return setup.question_count + character

    def character_for(self, text: str) -> int:
        names = self.engine.setup.board.names
        character = _find(text, names)
        if character is None:
            raise unknown("character", text, names)
        return character

    def traits_of(self, character: int) -> list[str]:
        has = self.engine.setup.board.has[character]
        return [self.label(trait) for trait in np.flatnonzero(has).tolist()]

    def splits(self) -> list[list[int]]:
        """For each question, those standing who would answer yes."""
        standing = np.array(self.view.standing)
        return [standing[yes].tolist() for yes in self.engine.setup.answers[:, standing]]

    def told(self, turn: Turn) -> str:
        said = f"{self.label(turn.action)}? {'Yes' if turn.yes else 'No'}"
        asked = turn.action < self.engine.setup.question_count
        return f"{said}, which leaves {turn.left:,}." if asked else f"{said}."

    def verdict(self) -> str:
        questions = counted(int(self.engine.scores()[0]), "question")
        return f"{self.view.verdict} ({questions} asked)."

    def _play(self, actions: Ints) -> None:
        self.engine.play(actions)


def _find(text: str, choices: Sequence[str]) -> int | None:
    """An exact match, or else the first that differs only in case, spacing or a question mark."""
    if text in choices:
        return choices.index(text)
    loose = [_loosely(choice) for choice in choices]
    return loose.index(_loosely(text)) if _loosely(text) in loose else None


def _loosely(text: str) -> str:
    return " ".join(normalize(text).casefold().replace("_", " ").rstrip("?").split())
