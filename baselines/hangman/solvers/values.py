"""What each guess is worth from any position, against a fair host or a cheater."""

from collections import Counter
from typing import Any

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.errors import GuessGymError, no_optimum
from ....envs.hangman import hosts
from ....envs.hangman.observation import BLANK, PLACES, places
from ....envs.hangman.words import MOST_LETTERS, with_lengths
from ...solver import Solver, Values
from .equilibrium import equilibria_of
from .lengths import in_parallel
from .moves import MoveCosts, Positions
from .positions import survey
from .search import Goal, check_host, weights_of
from .state import UNLIMITED
from .worst_case import WorstHost

_CELL_KEYS = np.random.default_rng(0).integers(2**63, size=PLACES + MOST_LETTERS + 1)


def hangman_solver(engine: Any) -> Solver:
    setup, other_side = engine.setup, engine.other_side()
    if setup.split == "test":
        raise no_optimum("on unseen words", 'set split="all" or "train", with no test_words')
    # With one word left there is nothing to swap to.
    if (threshold := other_side.get("cheat_threshold", 0)) in (0, 1):
        return HangmanSolver(engine, None)
    if threshold is not None:
        raise no_optimum("against a host that starts fair", "set cheat_threshold=None")
    try:
        check_host(other_side["adversary"], setup.pool)
    except GuessGymError as error:
        raise no_optimum("against this adversary", str(error)) from None
    return HangmanSolver(engine, other_side["adversary"])


class HangmanSolver(WorstHost):
    """Against a fair host, which is None, or one that always cheats."""

    batch_size = 2**16  # All the lengths of a list at once, so that each can have a core.

    def __init__(self, engine: Any, host: hosts.Host | None) -> None:
        super().__init__(engine)
        self._host, self._goal = host, Goal.of(self.setup)
        self._by_length: dict[int, MoveCosts] = {}

    def values(self, observations: Array) -> Values:
        asked = np.ones((len(observations), self.setup.action_count + 1), np.bool_)
        return self._values(observations, asked)

    def values_for(self, observations: Array, actions: Ints) -> Values:
        # Early in a review, thousands of games look alike and guess alike.
        keys = observations @ _CELL_KEYS[: observations.shape[1]] + actions
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        asked = np.eye(self.setup.action_count + 1, dtype=bool)[actions[firsts]]
        moves, exact = self._values(observations[firsts], asked)
        return Values(moves[alike], exact[alike])

    def cut_short(self, ended: Any) -> Bools:
        """Values ignore the lives of a word that is played out, but repeats can use them all up."""
        cut: Bools = ~ended.won if self._goal.lives == UNLIMITED else ended.truncated
        return cut

    def host_weights(self) -> Floats:
        """For `word_weights="equilibrium"`: by row of the pool, on a scale of each length's own."""
        weights = [each.weights for each in equilibria_of(self.setup.pool)]
        return np.concatenate(weights, dtype=np.float64)

    def _values(self, observations: Array, asked: Bools) -> Values:
        counts, keys, hidden = survey(self.setup.pool, observations)
        lives = observations[:, -1].astype(np.int64)
        if self._goal.lives == UNLIMITED:
            lives[:] = UNLIMITED
        going_on = (places(observations) == BLANK).any(axis=1) & (lives > 0)
        if (going_on & (counts == 0)).any():
            raise no_optimum("for a word outside the list", "deal only words that are in play")
        # With one word left, or with more lives than words, only a wasted turn can cost anything.
        if self._goal.for_wins:
            wasting, plain = lives == 1, (counts == 1) | (counts < lives)
        else:
            wasting, plain = lives > 0, counts == 1
        costs = np.where(hidden, 0.0, wasting[:, None])
        exact = np.ones(len(counts), np.bool_)
        lengths = np.count_nonzero(places(observations), axis=1) * (going_on & ~plain)
        positions = Positions(observations, keys, lives, hidden, asked)

        def search(length: int) -> None:
            games = np.flatnonzero(lengths == length)
            costs[games], exact[games] = self._moves_at(length).table(positions.of(games))

        sizes = Counter(np.sort(lengths[lengths > 0]).tolist())
        in_parallel("positions valued", sizes, search, self._host)
        rewards = 1 - 2 * costs if self._goal.for_wins else 0 - costs  # Never -0.0.
        return Values(np.where(going_on[:, None], rewards, 0.0), exact)

    def _moves_at(self, length: int) -> MoveCosts:
        if length not in self._by_length:
            words = with_lengths(self.setup.pool, length, length)
            weights = weights_of(self.setup, length, self._host)
            self._by_length[length] = MoveCosts(words, self._host, weights, self._goal)
        return self._by_length[length]
