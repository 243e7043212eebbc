"""Builds a session from a game and its `--set` arguments."""

from ...envs.core.engine import Options
from ...envs.core.spec import GameSpec
from ...games import ADVERSARIAL_HANGMAN, GUESS_WHO, HANGMAN
from .guess_who import GuessWhoSession
from .hangman import HangmanSession

AnySession = HangmanSession | GuessWhoSession

_FAMILIAR_WORDS = {"words": "common", "split": "all"}
DEFAULTS: dict[GameSpec, Options] = {
    HANGMAN: _FAMILIAR_WORDS,
    ADVERSARIAL_HANGMAN: _FAMILIAR_WORDS | {"transparent": True},
    GUESS_WHO: {"opponent": "greedy"},
}


def open_session(game: GameSpec, settings: Options, seed: int | None = None) -> AnySession:
    """The settings are checked here; nothing is dealt until `start`."""
    games = game.make_engine(1, {**DEFAULTS[game], **settings})
    return (GuessWhoSession if game is GUESS_WHO else HangmanSession)(game, games, seed)
