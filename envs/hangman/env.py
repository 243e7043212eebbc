"""The Gymnasium environments of both Hangman games."""

from typing import Any

from ..errors import switch
from ..single import GameEnv
from ..vector import GameVectorEnv
from .cheating import CheatingGames
from .games import HangmanGames


class _Switch:
    """A setting of the cheater that can be changed during a game."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, owner: type) -> Any:
        return self if env is None else getattr(env.games, self._name)

    def __set__(self, env: Any, value: bool) -> None:
        setattr(env.games, self._name, switch(self._name, value))


class _Fair:
    games: Any

    @property
    def alphabet(self) -> str:
        """Action i guesses letter i."""
        return str(self.games.setup.alphabet)

    @property
    def words(self) -> tuple[str, ...]:
        """The words that the host draws from, shortest first."""
        return tuple(self.games.setup.pool.words)


class _Cheating(_Fair):
    cheat = _Switch()
    transparent = _Switch()
    ghost = _Switch()


class HangmanEnv(GameEnv[HangmanGames], _Fair):
    games_class = HangmanGames


class HangmanVectorEnv(GameVectorEnv[HangmanGames], _Fair):
    games_class = HangmanGames


class AdversarialHangmanEnv(GameEnv[CheatingGames], _Cheating):
    games_class = CheatingGames


class AdversarialHangmanVectorEnv(GameVectorEnv[CheatingGames], _Cheating):
    games_class = CheatingGames
