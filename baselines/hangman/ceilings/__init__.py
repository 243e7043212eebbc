"""The guessers that make the fewest mistakes on the known words, against each kind of host."""

import numpy as np

from ....envs.arrays import Array, Ints
from ....envs.hangman import hosts
from ....envs.hangman.observation import places
from ....envs.hangman.setup import HangmanSetup
from ....envs.hangman.words import with_lengths
from ..candidates import Candidates
from ..fitting import fitting_rows
from ..minimax import Minimax
from ..remembering import RememberingGuesser
from .plans import Plan, answers_of, key_of, plan_for

__all__ = ["BestResponse", "Optimal"]

_WORDS_ASKED_ABOUT = 100


class Optimal(RememberingGuesser):
    """Fewest mistakes on average over the known words; `interpolated` where none fits."""

    host: hosts.Host | None = None

    def __init__(self, setup: HangmanSetup) -> None:
        super().__init__(setup)
        self._candidates = Candidates(setup)
        self._openings: dict[int, Plan] = {}
        self._letters: dict[tuple[int, int], int] = {}

    def opening(self, length: int) -> Plan:
        """Its plan for the known words of this length, from the first guess."""
        if length not in self._openings:
            words = with_lengths(self.setup.known, length, length)
            self._openings[length] = plan_for(words, np.arange(len(words)), self.host)
        return self._openings[length]

    def choose(self, observations: Array) -> Ints:
        # Where no two words share an open letter, every order of guessing costs the same.
        scores = np.where(
            self.setup.allowed(observations), self._candidates.scores(observations), -1
        )
        letters: Ints = scores.argmax(axis=1)
        hard = (scores.max(axis=1) > 1) | (self.host is not None)
        letters[hard] = super().choose(observations[hard])
        return letters

    def think(self, observation: Array) -> int:
        length = int(np.count_nonzero(places(observation)))
        words = with_lengths(self.setup.known, length, length)
        rows = fitting_rows(words.codes, words.starts, observation)
        if len(rows) < 2:
            return int(self._candidates.choose(observation[None])[0])
        position = length, key_of(words, rows)
        if position not in self._letters:
            whole = len(rows) == len(words)
            plan = self.opening(length) if whole else plan_for(words, rows, self.host)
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
        if self.host is not None and self.host not in hosts.HOSTS.values():
            # A host that answers at random is refused now, while another reference can be chosen.
            length = int(np.bincount(setup.pool.lengths).argmax())
            rows = np.array(setup.pool.rows_of_length(length)[:_WORDS_ASKED_ABOUT])
            answers_of(self.host, setup.pool, rows)

    def think(self, observation: Array) -> int:
        known, threshold = self.setup.known, self._threshold
        if (
            threshold is not None
            and len(fitting_rows(known.codes, known.starts, observation)) > threshold
        ):
            return self._while_fair.think(observation)
        if type(self.host) is hosts.Minimax:
            return self._perfect.think(observation)
        return super().think(observation)
