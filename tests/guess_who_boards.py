"""Boards and players for the tests of the Guess Who baselines."""

import numpy as np

from guessgym.envs.guess_who.board import Board
from guessgym.envs.guess_who.setup import guess_who_setup

VARIANTS = [(rules, names) for rules in ("narrow", "official") for names in (False, True)]


def board_of(has):
    characters, traits = np.shape(has)
    # Not in alphabetical order, so that name questions cut across the rows.
    names = [f"c{row * 7919 % 10007}" for row in range(characters)]
    return Board(names, [f"t{column}" for column in range(traits)], has)


def random_setup(seed, characters, traits, rules="narrow", names=False, density=0.3, combine=1):
    """Up to this many characters: those that come out alike count once."""
    has = np.random.default_rng(seed).random((characters, traits)) < density
    has[:2, 0] = False, True
    return guess_who_setup(board_of(np.unique(has, axis=0)), rules, names, combine)


class Stranger:
    """A player that nothing can recognise."""

    def __init__(self, player):
        self._player = player

    def predict(self, observation):
        return self._player.predict(observation)
