"""The guessers that play best on the known words, against each kind of host."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.hangman import hosts
from ...envs.hangman.observation import FIRST_LETTER, guessed, places
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.word_index import fitting_rows, word_index
from ...envs.hangman.words import with_lengths
from .candidates import Candidates
from .minimax import Minimax
from .remembering import RememberingGuesser
from .solvers.lengths import in_parallel
from .solvers.plans import GuessPlan, opening_plan, plan_for
from .solvers.positions import word_keys
from .solvers.search import PLAYED_OUT, Goal, check_host, likely_rows, position_key, weights_of

__all__ = ["BestResponse", "Optimal"]


class Optimal(RememberingGuesser):
    """Best on the known words, for the game's lives and reward; `interpolated` where none fits."""

    revision = 2
    minds_lives = True
    host: hosts.Host | None = None

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._goal = Goal.of(setup)
        self._candidates = Candidates(setup)
        self._openings: dict[int, GuessPlan] = {}
        self._letters: dict[int, dict[int, int]] = {}

    def opening(self, length: int) -> GuessPlan:
        """Its plan for the known words of this length, from the first guess."""
        if length not in self._openings:
            words = with_lengths(self.setup.known, length, length)
            weights = weights_of(self.setup, length, self.host)
            self._openings[length] = opening_plan(words, self.host, weights, self._goal)
        return self._openings[length]

    def choose(self, observations: Array) -> Ints:
        scores = np.where(
            self.setup.allowed(observations), self._candidates.scores(observations), -1
        )
        letters: Ints = scores.argmax(axis=1)
        # Among words that are as likely and share no open letter, every order costs the same.
        even = self.host is None and self.setup.weights is None
        hard = (scores.max(axis=1) > 1) | (not even)
        self._prepare(observations[hard])
        letters[hard] = super().choose(observations[hard])
        return letters

    def think(self, observation: Array) -> int:
        length = int(np.count_nonzero(places(observation)))
        words = with_lengths(self.setup.known, length, length)
        fitting = fitting_rows(word_index(words), observation)
        if len(fitting) < 2:
            return int(self._candidates.choose(observation[None])[0])
        weights = weights_of(self.setup, length, self.host)
        rows = likely_rows(fitting, weights)
        if len(rows) == 1:
            letters = words.codes[rows[0], :length] - FIRST_LETTER
            return int(letters[self.setup.allowed(observation)[letters]][0])
        goal = self._goal.with_lives(int(observation[-1]))
        key = position_key(word_keys(words), rows, goal.lives, goal.for_wins)
        known = self._letters.setdefault(length, {})
        if key not in known:
            first = len(fitting) == len(words) and goal == self._goal
            plan = (
                self.opening(length) if first else plan_for(words, rows, self.host, weights, goal)
            )
            # The first plan to meet a position keeps it, so a game follows one plan to its end.
            for position, letter in plan.letters.items():
                known.setdefault(position, letter)
        return known[key]

    def _prepare(self, observations: Array) -> None:
        """Make the plans for a batch's new games side by side."""
        new = observations[~guessed(observations).any(axis=1)]
        lengths = np.unique(np.count_nonzero(places(new), axis=1)).tolist()
        sizes = {length: len(self.setup.known.rows_of_length(length)) for length in lengths}
        wanted = {n: size for n, size in sizes.items() if size and n not in self._openings}
        in_parallel("words searched", wanted, self.opening, self.host)


class BestResponse(Optimal):
    """Best on the known words against this game's host; `optimal` against a fair one."""

    def __init__(
        self,
        setup: HangmanSetup,
        adversary: str | hosts.Host | None = None,
        cheat_threshold: int | None = None,
    ) -> None:
        super().__init__(setup)
        self._threshold = cheat_threshold
        self._while_fair, self._perfect = Optimal(setup), Minimax(setup)
        if adversary is not None:
            # A cheater leaves one line of play, and its fewest mistakes suit any lives and reward.
            self.host, self._goal = hosts.host_of(adversary), PLAYED_OUT
        # A host that answers at random is refused now, while another reference can be chosen.
        check_host(self.host, setup.pool)

    def think(self, observation: Array) -> int:
        known, threshold = self.setup.known, self._threshold
        if threshold is not None and len(fitting_rows(word_index(known), observation)) > threshold:
            return self._while_fair.think(observation)
        if type(self.host) is hosts.Minimax:
            return self._perfect.think(observation)
        return super().think(observation)

    def _prepare(self, observations: Array) -> None:
        if self._threshold is not None:
            self._while_fair._prepare(observations)
        elif type(self.host) is not hosts.Minimax:
            super()._prepare(observations)
