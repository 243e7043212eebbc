"""Boards and players for the tests of the Guess Who baselines."""

import numpy as np

from guessgym import Agent, RandomAgent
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


class Likeliest(Agent):
    """A random player's likeliest move."""

    def __init__(self, player):
        super().__init__(player.setup)
        self._player = player

    def choose(self, observations):
        return self._player.chances(observations).argmax(axis=1)


class RandomTies(RandomAgent):
    """`greedy`, with an even chance for each question that splits most evenly."""

    def options(self, observations):
        setup, standing = self.setup, self.setup.standing(observations)
        left = standing.sum(axis=1, keepdims=True)
        margins = abs(2 * standing.astype(np.float32) @ setup.answers.T - left)
        asking = margins == margins.min(axis=1, keepdims=True)
        if not setup.official:
            return asking
        return np.hstack([asking & (left > 1), standing * (left == 1)])


class Counting(RandomAgent):
    """Has arbitrary chances for each size of a yes and of the rival's set."""

    sees_only_counts = True

    def options(self, observations):
        setup, standing = self.setup, self.setup.standing(observations)
        yeses, left = standing @ setup.answers.T, standing.sum(axis=1, keepdims=True)
        rivals = setup.opponent_standing(observations).sum(axis=1, keepdims=True)
        asking = (1 + (yeses * rivals) % 5) ** 3 * (yeses > 0) * (yeses < left)
        return np.hstack([asking, *[standing * (1 + rivals % 3)] * setup.official])
