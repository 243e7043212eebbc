"""A base for guessers that think long about a position, and so should think about it once."""

from abc import abstractmethod

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.hangman.setup import HangmanSetup
from ..agent import Agent

__all__ = ["RememberingGuesser"]

_MOST_BYTES_KEPT = 30_000_000


class RememberingGuesser(Agent[HangmanSetup]):
    """Its guess must follow from the board and the guessed letters, whatever the lives left."""

    minds_lives = False
    """Set this where the guess depends on the lives left too."""

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._guesses: dict[bytes, int] = {}

    @abstractmethod
    def think(self, observation: Array) -> int:
        """The guess for one observation."""

    def choose(self, observations: Array) -> Ints:
        guesses = np.empty(len(observations), np.int64)
        minded = observations if self.minds_lives else observations[:, :-1]
        for game, cells in enumerate(minded.astype(np.uint8)):
            position = cells.tobytes()
            guess = self._guesses.get(position)
            if guess is None:
                if len(self._guesses) * len(position) > _MOST_BYTES_KEPT:
                    self._guesses.clear()
                guess = self._guesses[position] = self.think(observations[game])
            guesses[game] = guess
        return guesses
