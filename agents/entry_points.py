"""Where the environment specs that release 0.1 saved look for Guess Who."""

from ..envs.guess_who.env import GuessWhoEnv, GuessWhoVectorEnv

__all__ = ["GuessWhoEnv", "GuessWhoVectorEnv"]
