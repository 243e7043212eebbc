"""The guessers that make the fewest mistakes on the known words, against each kind of host."""

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.hangman import hosts
from ...envs.hangman.observation import FIRST_LETTER, places
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.word_index import fitting_rows, word_index
from ...envs.hangman.words import with_lengths
from .candidates import Candidates
from .minimax import Minimax
from .remembering import RememberingGuesser
from .solvers.plans import GuessPlan, key_of, opening_plan, plan_for
from .solvers.search import check_host, likely_rows, weights_of

__all__ = ["BestResponse", "Optimal"]


class Optimal(RememberingGuesser):
    """Fewest mistakes on average over the known words; `interpolated` where none fits."""

    host: hosts.Host | None = None

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._candidates = Candidates(setup)
        self._openings: dict[int, GuessPlan] = {}
        self._letters: dict[tuple[int, int], int] = {}

    def opening(self, length: int) -> GuessPlan:
        """Its plan for the known words of this length, from the first guess."""
        if length not in self._openings:
            words = with_lengths(self.setup.known, length, length)
            weights = weights_of(self.setup, length, self.host)
            self._openings[length] = opening_plan(words, self.host, weights)
        return self._openings[length]

    def choose(self, observations: Array) -> Ints:
        scores = np.where(
            self.setup.allowed(observations), self._candidates.scores(observations), -1
        )
        letters: Ints = scores.argmax(axis=1)
        # Among words that are as likely and share no open letter, every order costs the same.
        even = self.host is None and self.setup.weights is None
        hard = (scores.max(axis=1) > 1) | (not even)
        letters[hard] = super().choose(observations[hard])
        return letters

    def think(self, observation: Array) -> int:
        length = int(np.count_nonzero(places(observation)))
        words = with_lengths(self.setup.known, length, length)
        rows = fitting_rows(word_index(words), observation)
        if len(rows) < 2:
            return int(self._candidates.choose(observation[None])[0])
        weights = weights_of(self.setup, length, self.host)
        first, rows = len(rows) == len(words), likely_rows(rows, weights)
        if len(rows) == 1:
            letters = words.codes[rows[0], :length] - FIRST_LETTER
            return int(letters[self.setup.allowed(observation)[letters]][0])
        position = length, key_of(words, rows)
        if position not in self._letters:
            plan = self.opening(length) if first else plan_for(words, rows, self.host, weights)
            # The first plan to meet a position keeps it, so a game follows one plan to its end.
            for key, letter in plan.letters.items():
                self._letters.setdefault((length, key), letter)
        return self._letters[position]


class BestResponse(Optimal):
    """Fewest mistakes on the known words against this game's host; `optimal` against a fair one."""

    def __init__(
        self,
        setup: HangmanSetup,
        adversary: str | hosts.Host | None = None,
        cheat_threshold: int | None = None,
    ) -> None:
        super().__init__(setup)
        self.host = None if adversary is None else hosts.host_of(adversary)
        self._threshold = cheat_threshold
        self._while_fair, self._perfect = Optimal(setup), Minimax(setup)
        # A host that answers at random is refused now, while another reference can be chosen.
        check_host(self.host, setup.pool)

    def think(self, observation: Array) -> int:
        known, threshold = self.setup.known, self._threshold
        if threshold is not None and len(fitting_rows(word_index(known), observation)) > threshold:
            return self._while_fair.think(observation)
        if type(self.host) is hosts.Minimax:
            return self._perfect.think(observation)
        return super().think(observation)
