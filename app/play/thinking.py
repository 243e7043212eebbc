"""Games in which a person keeps the secret.

The engine wants a secret, so after each answer it is dealt a stand-in that fits all the answers,
and the moves so far are played again. An answer that no stand-in fits is a contradiction.
"""

import numpy as np

from ...envs.errors import GuessGymError, quoted, whole_number
from ...envs.hangman.engine import HangmanEngine
from ...envs.hangman.observation import PLACES
from .guess_who import GuessWhoSession
from .hangman import HangmanSession, places_in, with_letter
from .session import counted


class ThoughtWord:
    """The word need not be in the list: only its letters must be in the alphabet."""

    def __init__(self, session: HangmanSession, length: int) -> None:
        setup = session.engine.setup
        # The cheater holds only listed words, so the stand-in goes to a fair host.
        fair = HangmanEngine(1, words=setup.words, split="all", lives=setup.lives)
        self.session = HangmanSession(session.game, fair, None)
        self.length = whole_number("length", length, 1, PLACES)
        self.answers: dict[str, int] = {}
        """For each letter asked, the bit mask of its places."""
        self._replay(self.answers)

    def answer(self, letter: str, places: int) -> None:
        for other, taken in self.answers.items():
            if clash := taken & places:
                raise _contradiction(f"place {clash.bit_length()} holds “{other}”")
        self._replay(self.answers | {letter: places})

    def places_shown(self, board: str, letter: str) -> int:
        """Where a letter is on a board that the person wrote out, checked against the rest."""
        if len(board) != self.length:
            raise GuessGymError(
                f"your word has {counted(self.length, 'letter')}, unlike {quoted(board)}"
            )
        shown = self.session.turns[-1].view.shown
        # Blanks may stand for letters that are known already.
        pairs = zip(board, shown, strict=True)
        self.check("".join(old if new == "_" else new for new, old in pairs))
        if early := set(board).difference(self.answers, letter, "_"):
            raise GuessGymError(f"only “{letter}” was asked for, not {quoted(min(early))}")
        return places_in(board, letter)

    def check(self, word: str) -> None:
        """Raise if the word goes against something that was said."""
        if len(word) != self.length:
            raise _contradiction(f"your word has {counted(self.length, 'letter')}")
        for letter, places in self.answers.items():
            if places_in(word, letter) != places:
                board = with_letter("_" * self.length, letter, places)
                raise _contradiction(
                    f"“{letter}” is in {board}" if places else f"there is no “{letter}”"
                )

    def undo(self) -> None:
        self._replay(dict(list(self.answers.items())[:-1]))

    def _replay(self, answers: dict[str, int]) -> None:
        alphabet = self.session.engine.setup.alphabet
        board = "_" * self.length
        for letter, places in answers.items():
            board = with_letter(board, letter, places)
        filler = next((letter for letter in alphabet if letter not in answers), "_")
        stand_in = board.replace("_", filler)
        if "_" in stand_in:
            raise _contradiction(f"no other letter is in place {board.index('_') + 1}")
        self.answers = answers
        self.session.start({"word": stand_in})
        for letter in answers:
            self.session.move(alphabet.index(letter))


class ThoughtCharacter:
    def __init__(self, session: GuessWhoSession) -> None:
        """The session must have no opponent."""
        self.session = session
        self.answers: dict[int, bool] = {}
        self._replay(self.answers)

    def answer(self, question: int, yes: bool) -> None:
        self._replay(self.answers | {question: yes})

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
            raise _contradiction(f"{' and '.join(wrong)}, which is not true of {name}")

    def undo(self) -> None:
        self._replay(dict(list(self.answers.items())[:-1]))

    def _replay(self, answers: dict[int, bool]) -> None:
        setup = self.session.engine.setup
        said = np.array(list(answers.values()), np.bool_)
        fitting = np.flatnonzero((said == setup.answers[list(answers)].T).all(axis=1))
        if not len(fitting):
            raise GuessGymError(
                "that contradicts your earlier answers: nobody on the board fits them all"
            )
        self.answers = answers
        self.session.start({"secrets": [setup.board.names[fitting[0]]] * 2})
        for question in answers:
            self.session.move(question)


def _contradiction(earlier: str) -> GuessGymError:
    return GuessGymError(f"that contradicts an earlier answer: you said {earlier}")
