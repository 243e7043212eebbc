"""What the deterministic Guess Who players share."""

from abc import abstractmethod

from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from ..agent import Agent
from .kernels import settle


class Player(Agent[GuessWhoSetup]):
    """Names a character once sure, and has a legal action even where the game is over."""

    @abstractmethod
    def prefer(self, observations: Array) -> Ints:
        """The strategy's action; any question where fewer than two characters stand."""

    def choose(self, observations: Array) -> Ints:
        actions = self.prefer(observations)
        settle(observations, len(self.setup.board), self.setup.official, actions)
        return actions
