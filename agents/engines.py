"""Finds the batch engines under an environment, and tells which game they play."""

from typing import Any

import gymnasium as gym

from ..envs.errors import GuessGymError, quoted
from ..envs.games import Games
from ..envs.guess_who.games import GuessWhoGames
from ..envs.hangman.cheating import CheatingGames
from .registry import ADVERSARIAL_HANGMAN, GUESS_WHO, HANGMAN, Game


def engines_of(env: Any) -> list[Any]:
    """One under an environment and its wrappers, and one a game in someone else's vector."""
    if isinstance(env, Games):
        return [env]
    inner = getattr(env, "unwrapped", env)
    try:
        return [inner.games] if hasattr(inner, "games") else list(inner.get_attr("games"))
    except AttributeError:
        named = env.spec.id if isinstance(env, gym.Env) and env.spec else env
        raise GuessGymError(f"{quoted(named)} is not a guessgym environment") from None


def game_of(engine: Games[Any]) -> Game:
    if isinstance(engine, GuessWhoGames):
        return GUESS_WHO
    return ADVERSARIAL_HANGMAN if isinstance(engine, CheatingGames) else HANGMAN
