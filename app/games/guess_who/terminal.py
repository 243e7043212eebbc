"""Guess Who in the terminal: a person asks, or thinks of a character for an agent to find."""

import textwrap
from functools import partial

import numpy as np
from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from ....envs.core.engine import Options
from ....envs.core.spec import GameSpec
from ....envs.errors import GuessGymError, printable
from ...console import say
from ...play import Narrator, counted
from ...terminal import Secret, ask, contradiction, say_slip, stands, yes_or_no
from .session import GuessWhoSession


class GuessWhoNarrator(Narrator[GuessWhoSession]):
    prompt = "Ask:"
    _turns_told = 0

    def instructions(self) -> str:
        if self.session.engine.setup.official:
            goal = "Type a name when you dare: the right one wins and a wrong one loses."
        else:
            goal = "You win when one character is left standing."
        if (most := self.session.engine.setup.combine) > 1:
            goal = f"Join up to {most} traits with or, as in 1 or 2. {goal}"
        return f"Type a question or its number. {goal}"

    def tell(self) -> None:
        session = self.session
        for turn in session.turns[self._turns_told :]:
            say(f"{(self.watched or 'You') if turn.mine else 'Opponent'}: {session.told(turn)}")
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


class SecretCharacter(Secret):
    def __init__(self, session: GuessWhoSession) -> None:
        """The session must have no opponent."""
        self.session = session
        super().__init__()

    def check(self, character: int) -> None:
        """Raise if the character goes against something that was said."""
        setup = self.session.engine.setup
        wrong = [
            f"{'yes' if yes else 'no'} to “{self.session.label(question)}”"
            for question, yes in self.answers.items()
            if setup.answers[question, character] != yes
        ]
        if wrong:
            name = setup.board.names[character]
            raise contradiction(f"{' and '.join(wrong)}, which is not true of {name}")

    def _replay(self, answers: dict[int, int]) -> None:
        setup = self.session.engine.setup
        said = np.array(list(answers.values()), np.bool_)
        fitting = np.flatnonzero((said == setup.answers[list(answers)].T).all(axis=1))
        if not len(fitting):
            raise GuessGymError(
                "that contradicts your earlier answers: nobody on the board fits them all"
            )
        self.session.start({"secrets": [setup.board.names[fitting[0]]] * 2})
        for question in answers:
            self.session.move(question)


def guess_character(
    game: GameSpec, settings: Options, seed: int | None, agent: str, sample: bool
) -> None:
    if settings.get("opponent") is not None:
        raise GuessGymError("with --guesser only the agent asks, so there is no opponent")
    session = GuessWhoSession(game, {**settings, "opponent": None}, seed, sample)
    session.actor(agent)
    say(session.caption)
    setup = session.engine.setup
    names = setup.board.names
    for character, name in enumerate(names):
        line = f"{name}: {', '.join(session.traits_of(character)) or 'none of the traits'}"
        say(textwrap.fill(line, 80, subsequent_indent="  "))
    say(f"\nThink of one of them, and {agent} will guess who.")
    say("Answer yes or no. undo takes one back.\n")
    secret, choose = SecretCharacter(session), partial(session.hint, agent)
    while not session.over and (action := secret.next_question(choose)) < setup.question_count:
        secret.ask(f"{session.label(action)}?", yes_or_no)
    named = session.view.standing[0] if session.over else action - setup.question_count
    if ask(f"Is it {names[named]}?", yes_or_no):
        if stands(partial(secret.check, named)):
            say(f"{agent} found {names[named]} with {counted(len(secret.answers), 'question')}.")
        return
    meant = ask("Who was it?", session.character_for)
    if meant == named:
        say_slip(GuessGymError(f"that contradicts your answer that it is not {names[named]}"))
    elif stands(partial(secret.check, meant)):
        say("Your answers were all true: you win.")
