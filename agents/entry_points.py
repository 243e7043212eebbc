"""The environments behind GuessWho-v0, which also take an opponent by name or path."""

import os
from typing import Any

from ..envs.games import Options
from ..envs.guess_who import env
from ..envs.guess_who.games import GuessWhoGames
from ..envs.players import Player
from .lookup import build_agent
from .registry import GUESS_WHO


class NamedOpponentGames(GuessWhoGames):
    def __init__(
        self,
        count: int,
        *,
        opponent: Player | str | os.PathLike[str] | None = "greedy",
        **arguments: Any,
    ) -> None:
        needs_names: Options = {"name_questions": True} if opponent == "binary-search" else {}
        super().__init__(count, **{**arguments, **needs_names})
        if isinstance(opponent, str | os.PathLike):
            opponent = build_agent(opponent, GUESS_WHO, self.setup, as_opponent=True)
        self.opponent = opponent


class GuessWhoEnv(env.GuessWhoEnv):
    games_class = NamedOpponentGames


class GuessWhoVectorEnv(env.GuessWhoVectorEnv):
    games_class = NamedOpponentGames
