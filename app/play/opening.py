"""Builds a session from a game and its `--set` arguments."""

from ...agents.registry import ADVERSARIAL_HANGMAN, GUESS_WHO, HANGMAN, Game
from ...envs.games import Options
from .guess_who import GuessWhoSession
from .hangman import HangmanSession

AnySession = HangmanSession | GuessWhoSession

_FAMILIAR_WORDS = {"words": "common", "split": "all"}
DEFAULTS: dict[Game, Options] = {
    HANGMAN: _FAMILIAR_WORDS,
    ADVERSARIAL_HANGMAN: _FAMILIAR_WORDS | {"transparent": True},
    GUESS_WHO: {"opponent": "greedy"},
}


def open_session(game: Game, settings: Options, seed: int | None = None) -> AnySession:
    """The settings are checked here; nothing is dealt until `start`."""
    games = game.engine.from_arguments(1, {**DEFAULTS[game], **settings})
    return (GuessWhoSession if game is GUESS_WHO else HangmanSession)(game, games, seed)
