"""Inference over the whole board, for words that the guesser has never seen."""

import numpy as np

from ...envs.arrays import Array
from .language.model import language_model
from .remembering import RememberingGuesser

# Chances that agree this far are ties; the rest is rounding error.
_DECIMALS = 5


class Bayes(RememberingGuesser):
    """The letter likeliest to be in the word under a language model, given the whole board."""

    def think(self, observation: Array) -> int:
        chances = language_model(self.setup.known).letter_chances(observation).round(_DECIMALS)
        return int(np.where(self.setup.allowed(observation), chances, -1).argmax())
