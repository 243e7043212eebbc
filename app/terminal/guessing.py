"""The game keeps the secret: a person guesses, or watches an agent guess."""

import sys
import time
from typing import Any

from ...envs.errors import GuessGymError
from ..console import say
from ..play.hangman import HangmanSession
from ..play.opening import AnySession
from .narration import GuessWhoNarrator, HangmanNarrator, Narrator
from .prompt import ask

_SECONDS_A_WATCHED_MOVE = 0.7


def play(session: AnySession, adviser: str) -> None:
    narrator = _narrator(session, "You")
    narrator.deal_for_a_person()
    _explain(narrator, adviser)
    narrator.tell()
    while not session.over:
        narrator.offer()
        while not ask(narrator.prompt, lambda line: _take(line, narrator, adviser)):
            pass
        narrator.tell()


def watch(session: AnySession, agent: str) -> None:
    session.seat(agent)
    narrator = _narrator(session, agent)
    session.start()
    narrator.tell()
    while not session.over:
        action = session.hint(agent)
        if sys.stdout.isatty():
            time.sleep(_SECONDS_A_WATCHED_MOVE)
        if isinstance(session, HangmanSession):
            say(f"{agent} guesses “{session.label(action)}”.")
        session.move(action)
        narrator.tell()


def _narrator(session: AnySession, player: str) -> Narrator[Any]:
    if isinstance(session, HangmanSession):
        return HangmanNarrator(session, player)
    return GuessWhoNarrator(session, player)


def _explain(narrator: Narrator[Any], adviser: str) -> None:
    say(narrator.instructions())
    say(f"? gives a hint from {adviser}, and ? AGENT one from another. quit leaves.\n")


def _take(line: str, narrator: Narrator[Any], adviser: str) -> bool:
    """Act on a line; true if it was a move. Moves come first, since a trait may have any name."""
    session = narrator.session
    try:
        action = session.action_for(line)
    except GuessGymError:
        if line and not _obey(line, narrator, adviser):
            raise
        return False
    session.move(action)
    return True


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
    else:
        return narrator.obey(line.lower())
    return True
