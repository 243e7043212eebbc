"""A person's game of Guess Who, and the record of both players' turns."""

import re
from typing import NamedTuple

import numpy as np

from ....baselines.advice import Advice
from ....baselines.guess_who.advice import rank
from ....envs.arrays import Array, Ints
from ....envs.core.engine import Options
from ....envs.errors import GuessGymError, unknown
from ....envs.guess_who.engine import GuessWhoEngine
from ....envs.guess_who.move_reader import MoveReader, find, joined
from ....envs.guess_who.rules import AGENT, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.guess_who.view import GuessWhoView
from ...play import ONLY_GAME, Session, blaming, counted

_IS_IT = re.compile("^(is it|it is) ", re.IGNORECASE)


class GuessWhoTurn(NamedTuple):
    mine: bool
    action: int
    yes: bool
    left: int
    """How many characters the mover then had standing."""


class _RecordingState(GuessWhoState):
    """The opponent moves inside the engine's step, so its moves are noted here."""

    def __init__(self, setup: GuessWhoSetup) -> None:
        super().__init__(1, setup)
        self.turns: list[GuessWhoTurn] = []

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        super().move(seat, games, actions)
        for action in actions.tolist():
            standing = np.flatnonzero(self.setup.standing(self.observations[seat, 0]))
            asked = action < self.setup.question_count
            yes = self.setup.answers[action, standing[0]] if asked else self.winners[0] == seat
            self.turns.append(GuessWhoTurn(seat == AGENT, action, bool(yes), len(standing)))


class GuessWhoSession(Session[GuessWhoEngine]):
    default_agent = "greedy"
    turns: list[GuessWhoTurn]

    @property
    def view(self) -> GuessWhoView:
        return self.engine.view(0)

    @blaming("opponent")
    def start(self, options: Options | None = None) -> None:
        state = self.engine.state = _RecordingState(self.engine.setup)
        self.turns = state.turns
        self.engine.deal(ONLY_GAME, options)
        if not state.undecided(ONLY_GAME)[0]:
            # The opponent's first move decided it, which the engine tells at the next step.
            self._play(np.zeros(1, np.int64))

    def label(self, action: int) -> str:
        setup = self.engine.setup
        traits = [setup.board.traits[trait] for trait in setup.traits_of(action)]
        spoken = " or ".join(trait.replace("_", " ").rstrip("?") or trait for trait in traits)
        return spoken or setup.action_labels[action]

    def parts(self, action: int) -> list[int]:
        return list(self.engine.setup.traits_of(action)) or [action]

    def joined(self, parts: list[int]) -> int:
        return joined(self.engine.setup, parts)

    def rank(self, observation: Array) -> Advice:
        return rank(self.engine.setup, observation)

    def action_for(self, text: str) -> int:
        """Questions by their words or numbers, or a character by name."""
        setup, names = self.engine.setup, self.engine.setup.board.names
        labels = list(map(self.label, range(setup.simple_question_count)))
        try:
            parts = MoveReader(setup).parts(text, labels)
        except GuessGymError:
            name = text if find(text, names) is not None else _IS_IT.sub("", text)
            if (character := find(name, names)) is None:
                raise
        else:
            return self.joined(parts)
        if not setup.official:
            raise GuessGymError(
                "nobody is named under these rules: the first to have one character standing wins"
            )
        if character not in self.view.standing:
            raise GuessGymError(f"your answers have ruled {names[character]} out")
        return int(setup.question_count + character)

    def character_for(self, text: str) -> int:
        names = self.engine.setup.board.names
        if (character := find(text, names)) is None:
            raise unknown("character", text, names)
        return character

    def traits_of(self, character: int) -> list[str]:
        has = self.engine.setup.board.has[character]
        return [self.label(trait) for trait in np.flatnonzero(has).tolist()]

    def splits(self) -> list[list[int]]:
        """For each simple question, those standing who would answer yes."""
        standing = np.array(self.view.standing)
        answers = self.engine.setup.answers[: self.engine.setup.simple_question_count]
        return [standing[yes].tolist() for yes in answers[:, standing]]

    def told(self, turn: GuessWhoTurn) -> str:
        said = f"{self.label(turn.action)}? {'Yes' if turn.yes else 'No'}"
        asked = turn.action < self.engine.setup.question_count
        return f"{said}, which leaves {turn.left:,}." if asked else f"{said}."

    def verdict(self) -> str:
        questions = counted(int(self.engine.scores()[0]), "question")
        last, setup = self.turns[-1], self.engine.setup
        who, why = "You" if last.mine else "Your opponent", "got down to one character"
        if (named := last.action - setup.question_count) >= 0:
            why = f"named {setup.board.names[named]}, which was {'right' if last.yes else 'wrong'}"
        why = "" if self.engine.truncated[0] else f" {who} {why}."
        return f"{self.view.verdict} ({questions} asked).{why}"

    @blaming("opponent")
    def _play(self, actions: Ints) -> None:
        self.engine.play(actions)
