"""Hangman in the terminal: a person guesses, or thinks of a word for an agent to guess."""

import re
from functools import partial

from ....baselines.hangman.advice import board_of, spelt
from ....envs.core.engine import Options
from ....envs.core.spec import GameSpec
from ....envs.errors import GuessGymError, quoted, whole_number
from ....envs.hangman.observation import PLACES
from ....games import HANGMAN
from ...console import print_table, say
from ...play import Narrator, counted
from ...terminal import NO, YES, Secret, ask, contradiction, number, stands
from .session import HangmanSession, places_in, starred, with_letter


class HangmanNarrator(Narrator[HangmanSession]):
    prompt = "Guess:"

    def deal(self) -> None:
        ask(
            "Word length (empty for any):",
            lambda text: self.session.start({"length": number(text) if text else None}),
        )

    def instructions(self) -> str:
        switches = " Type cheat, transparent or ghost to switch it on or off."
        listed = f"The words are from {self.session.list_name}. Type a letter a line."
        return listed + (switches if self.session.cheater else "")

    def tell(self) -> None:
        session, turn = self.session, self.session.turns[-1]
        if turn.letter:
            if self.watched:
                say(f"{self.watched} guesses “{turn.letter}”.")
            confession = ""
            if turn.given_up and session.tells_truth(turn):
                confession = f" I was holding “{starred(turn.given_up)}”, and swapped it."
            say(turn.answer + confession)
        say(session.position())
        if turn.fitting is not None and not session.over:
            say(f"Words that still fit: {turn.fitting:,} in {session.list_name}")
        say()
        if session.over:
            if session.cheater:
                self._replay_swaps()
            say(session.verdict())

    def _replay_swaps(self) -> None:
        rows = [
            (
                turn.letter,
                starred(turn.given_up),
                starred(turn.held),
                turn.view.shown,
                f"{turn.fitting:,}",
            )
            for turn in self.session.turns
            if turn.given_up
        ]
        if not rows:
            say("I never swapped my word.")
            return
        columns = ["guess", "I held", "I took", "and showed", "words left"]
        print_table(f"I made {counted(len(rows), 'swap')}", columns, rows, labels=4)


class SecretWord(Secret):
    """Its answers are bit masks of places. It need not be listed, only spelt in the alphabet."""

    def __init__(self, session: HangmanSession, length: int) -> None:
        setup = session.engine.setup
        # The cheater holds only listed words, so the stand-in goes to a fair host.
        self.session = HangmanSession(HANGMAN, {"words": setup.words, "lives": setup.lives})
        self.length = whole_number("length", length, 1, PLACES)
        super().__init__()

    def places_meant(self, letter: str, text: str) -> int:
        """From no, a list of places, or a board that is checked against the earlier answers."""
        if text.lower() in (*NO, "0", "-"):
            return 0
        if re.fullmatch(r"\d[\d\s,]*", text):
            given = map(number, re.findall(r"\d+", text))
            return sum({1 << whole_number("a place", one, 1, self.length) - 1 for one in given})
        board = board_of(text, self.session.engine.setup.alphabet)
        if not board or board in YES:
            raise GuessGymError(f"say where “{letter}” is, as in 2 4, or no; not {quoted(text)}")
        if len(board) != self.length:
            raise GuessGymError(
                f"your word has {counted(self.length, 'letter')}, unlike {quoted(board)}"
            )
        # Blanks may stand for letters that are known already.
        pairs = zip(board, self.session.turns[-1].view.shown, strict=True)
        self.check("".join(old if new == "_" else new for new, old in pairs))
        if early := set(board).difference(map(self.session.label, self.answers), letter, "_"):
            raise GuessGymError(f"only “{letter}” was asked for, not {quoted(min(early))}")
        return places_in(board, letter)

    def check(self, word: str) -> None:
        """Raise if the word goes against something that was said."""
        if len(word) != self.length:
            raise contradiction(f"your word has {counted(self.length, 'letter')}")
        for action, places in self.answers.items():
            if places_in(word, letter := self.session.label(action)) != places:
                board = with_letter("_" * self.length, letter, places)
                raise contradiction(
                    f"“{letter}” is in {board}" if places else f"there is no “{letter}”"
                )

    def _replay(self, answers: dict[int, int]) -> None:
        alphabet = self.session.engine.setup.alphabet
        board = "_" * self.length
        for action, places in answers.items():
            if place := (places & ~places_in(board, "_")).bit_length():
                raise contradiction(f"place {place} holds “{board[place - 1]}”")
            board = with_letter(board, alphabet[action], places)
        filler = next((one for action, one in enumerate(alphabet) if action not in answers), "_")
        if "_" in (stand_in := board.replace("_", filler)):
            raise contradiction(f"no other letter is in place {board.index('_') + 1}")
        self.session.start({"word": stand_in})
        for action in answers:
            self.session.move(action)


def guess_word(
    spec: GameSpec, settings: Options, seed: int | None, agent: str, sample: bool
) -> None:
    session = HangmanSession(spec, settings, seed, sample)
    session.actor(agent)
    say(session.caption)
    say(f"Think of a word, and {agent} will guess it.")
    secret = ask("How many letters has it?", lambda text: SecretWord(session, number(text)))
    if session.equilibrium_host and secret.length in session.engine.setup.pool.lengths:
        session.solve_host(secret.length)
    say("Answer no, or with the places (2 4), or with the board (_a_a__). undo takes one back.\n")
    game = secret.session
    while not game.over:
        say(game.engine.text(0))
        choose = partial(session.choice, agent, game.engine.observations())
        letter = game.label(secret.next_question(choose))
        secret.ask(f"Is there “{letter}”?", partial(secret.places_meant, letter))
    view = game.turns[-1].view
    if game.won:
        word = view.shown
        say(f"Your word is “{word}”. {agent} made {counted(view.mistakes, 'mistake')}.")
    else:
        say(f"{agent} is out of lives at {' '.join(view.shown)}.")
        word = ask("What was your word?", partial(spelt, alphabet=game.engine.setup.alphabet))
        if not word or not stands(partial(secret.check, word)):
            return
        say("Your answers were all true: you win.")
    if word not in session.engine.setup.known.rows:
        say(f"“{word}” is not among the words that it knows.")
