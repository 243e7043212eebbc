"""The games' names and Gymnasium ids. Importing this loads none of the games."""

from importlib import import_module
from typing import Any, NamedTuple

import gymnasium as gym

from ..envs.errors import unknown


class Game(NamedTuple):
    name: str
    env_id: str
    module: str
    stem: str
    """The entry points in `module` are this with Env and VectorEnv after it."""

    @property
    def engine(self) -> Any:
        """The class of the batch engine under this game's environments."""
        return getattr(import_module(self.module), f"{self.stem}Env").games_class

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets its own copy of the very same game, since games are compared with `is`."""
        return find_game, (self.name,)


HANGMAN = Game("hangman", "guessgym/Hangman-v0", "guessgym.envs.hangman.env", "Hangman")
ADVERSARIAL_HANGMAN = Game(
    "adversarial-hangman",
    "guessgym/AdversarialHangman-v0",
    "guessgym.envs.hangman.env",
    "AdversarialHangman",
)
GUESS_WHO = Game("guess-who", "guessgym/GuessWho-v0", "guessgym.agents.entry_points", "GuessWho")
GAMES = {game.name: game for game in (HANGMAN, ADVERSARIAL_HANGMAN, GUESS_WHO)}


def find_game(name_or_id: str) -> Game:
    """The game with this command-line name or Gymnasium id."""
    given = str(name_or_id).removeprefix("guessgym:")
    for game in GAMES.values():
        if given in (game.name, game.env_id):
            return game
    ids = [game.env_id for game in GAMES.values()]
    raise unknown("game", name_or_id, ids if "-v" in given else GAMES)


def register_games() -> None:
    for game in GAMES.values():
        if game.env_id not in gym.registry:
            gym.register(
                game.env_id,
                entry_point=f"{game.module}:{game.stem}Env",
                vector_entry_point=f"{game.module}:{game.stem}VectorEnv",
            )
