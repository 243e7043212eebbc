"""The guesser against which no cheater gains more than the game's value."""

from ...envs.arrays import Array
from ...envs.hangman.minimax import best_guess
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.word_index import fitting_rows, word_index
from .ngrams import Interpolated
from .remembering import RememberingGuesser


class Minimax(RememberingGuesser):
    """Fewest mistakes in the worst case over the known words; `interpolated` where none fits."""

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._for_unknown_words = Interpolated(setup)

    def think(self, observation: Array) -> int:
        known = self.setup.known
        fitting = fitting_rows(word_index(known), observation)
        guess = best_guess(known, fitting, self.setup.allowed(observation))
        return int(self._for_unknown_words.choose(observation[None])[0]) if guess is None else guess
