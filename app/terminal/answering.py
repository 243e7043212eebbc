"""A person keeps the secret and answers an agent's questions."""

import re
import textwrap
from collections.abc import Callable
from functools import partial

from ...envs.errors import GuessGymError, quoted, whole_number
from ..console import say
from ..play.guess_who import GuessWhoSession
from ..play.hangman import HangmanSession
from ..play.opening import AnySession
from ..play.session import counted
from ..play.thinking import ThoughtCharacter, ThoughtWord
from .prompt import NO, YES, ask, number, say_slip, yes_or_no


class _Asked:
    """After an undo the same question comes again, even from a random agent."""

    def __init__(self, thought: ThoughtWord | ThoughtCharacter) -> None:
        self._thought = thought
        self._actions: list[int] = []

    def next(self, choose: Callable[[], int]) -> int:
        answered = len(self._thought.answers)
        self._actions = self._actions[: answered + 1]
        if len(self._actions) == answered:
            self._actions.append(choose())
        return self._actions[answered]


def answer(session: AnySession, agent: str) -> None:
    session.seat(agent)
    if isinstance(session, HangmanSession):
        _think_of_a_word(session, agent)
    else:
        _think_of_a_character(session, agent)


def _think_of_a_word(session: HangmanSession, agent: str) -> None:
    say(f"Think of a word, and {agent} will guess it.")
    thought = ask("How many letters has it?", lambda text: ThoughtWord(session, number(text)))
    say("Answer no, or with the places (2 4), or with the board (_a_a__). undo takes one back.\n")
    game, asked = thought.session, _Asked(thought)
    while not game.over:
        say(game.engine.text(0))
        letter = game.label(asked.next(lambda: session.choice(agent, game.engine.observations())))
        _ask_or_undo(f"Is there “{letter}”?", thought, partial(_answer_letter, thought, letter))
    view = game.turns[-1].view
    if game.won:
        word = view.shown
        say(f"Your word is “{word}”. {agent} made {counted(view.mistakes, 'mistake')}.")
    else:
        say(f"{agent} is out of lives at {' '.join(view.shown)}.")
        word = ask("What was your word?", game.spelt)
        if not word or not _stands(partial(thought.check, word)):
            return
        say("Your answers were all true: you win.")
    if word not in session.engine.setup.known.rows:
        say(f"“{word}” is not among the words that it knows.")


def _answer_letter(thought: ThoughtWord, letter: str, text: str) -> None:
    if text.lower() in (*NO, "0", "-"):
        places = 0
    elif re.fullmatch(r"\d[\d\s,]*", text):
        given = map(number, re.findall(r"\d+", text))
        places = sum({1 << whole_number("a place", one, 1, thought.length) - 1 for one in given})
    else:
        board = re.sub(r"[-.]", "_", "".join(thought.session.spelt(text).split()))
        if not board or board in YES:
            raise GuessGymError(f"say where “{letter}” is, as in 2 4, or no; not {quoted(text)}")
        places = thought.places_shown(board, letter)
    thought.answer(letter, places)


def _think_of_a_character(session: GuessWhoSession, agent: str) -> None:
    setup = session.engine.setup
    names = setup.board.names
    for character, name in enumerate(names):
        line = f"{name}: {', '.join(session.traits_of(character)) or 'none of the traits'}"
        say(textwrap.fill(line, 80, subsequent_indent="  "))
    say(f"\nThink of one of them, and {agent} will guess who.")
    say("Answer yes or no. undo takes one back.\n")
    thought = ThoughtCharacter(session)
    asked, choose = _Asked(thought), partial(session.hint, agent)
    while not session.over and (action := asked.next(choose)) < setup.question_count:
        reply = partial(_answer_question, thought, action)
        _ask_or_undo(f"{session.label(action)}?", thought, reply)
    named = session.view.standing[0] if session.over else action - setup.question_count
    if ask(f"Is it {names[named]}?", yes_or_no):
        if _stands(partial(thought.check, named)):
            say(f"{agent} found {names[named]} with {counted(len(thought.answers), 'question')}.")
        return
    meant = ask("Who was it?", session.character_for)
    if meant == named:
        say_slip(GuessGymError(f"that contradicts your answer that it is not {names[named]}"))
    elif _stands(partial(thought.check, meant)):
        say("Your answers were all true: you win.")


def _answer_question(thought: ThoughtCharacter, question: int, text: str) -> None:
    thought.answer(question, yes_or_no(text))


def _ask_or_undo(
    prompt: str, thought: ThoughtWord | ThoughtCharacter, reply: Callable[[str], None]
) -> None:
    ask(prompt, lambda text: thought.undo() if text.lower() == "undo" else reply(text))


def _stands(check: Callable[[], None]) -> bool:
    try:
        check()
    except GuessGymError as contradiction:
        say_slip(contradiction)
        return False
    return True
