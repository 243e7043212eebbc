"""The rules: four pegs, six colours."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete
from numpy.typing import NDArray

import guessgym

Array = NDArray[Any]

PEGS, COLOURS, TURNS = 4, 6, 10
CODES = np.array(list(itertools.product(range(COLOURS), repeat=PEGS)), np.int8)
NAMES = ["".join(map(str, code + 1)) for code in CODES]
_COUNTS = np.eye(COLOURS, dtype=np.int8)[CODES].sum(axis=1, dtype=np.int8)
# By guess and secret: the pegs in the right place, and the others of a right colour.
BLACK = (CODES[:, None] == CODES).sum(axis=2, dtype=np.int8)
WHITE = np.minimum(_COUNTS[:, None], _COUNTS).sum(axis=2, dtype=np.int8) - BLACK


@dataclass(frozen=True)
class MastermindSetup(guessgym.Setup):
    @property
    def action_count(self) -> int:
        return len(CODES)

    @property
    def action_labels(self) -> list[str]:
        return NAMES

    @property
    def observation_space(self) -> MultiDiscrete:
        return MultiDiscrete(([COLOURS + 1] * PEGS + [PEGS + 1] * 2) * TURNS)


class Mastermind(guessgym.Engine[MastermindSetup]):
    """Mastermind: find a code of four pegs in six colours, within ten guesses.

    Actions: i guesses the ith code, from 1111 to 6666.

    Observation: for each turn, the four colours guessed (0 for a turn still to come), the pegs
    in the right place, and the other pegs of a right colour.

    Rewards: -1 a guess. Reset options: `code`, such as "1122".
    """

    reset_options = ("code",)

    def __init__(self, count: int) -> None:
        super().__init__(count, MastermindSetup())
        self._secrets = np.zeros(count, np.int64)
        self._guesses = np.zeros(count, np.int64)
        self._boards = np.zeros((count, TURNS, PEGS + 2), np.int64)

    def deal(self, games: Array, options: Mapping[str, Any] | None = None) -> None:
        self._secrets[games] = self.streams.below(len(CODES), games)
        if options and "code" in options:
            codes = np.broadcast_to(options["code"], self.count)[games]
            if not np.isin(codes, NAMES).all():
                raise guessgym.GuessGymError("a code is four digits from 1 to 6, as in '1122'")
            self._secrets[games] = np.searchsorted(NAMES, codes)
        self._guesses[games] = self._boards[games] = 0
        self.terminated[games] = self.truncated[games] = self.won[games] = False

    def play(self, actions: Array) -> Array:
        live = ~self.over
        guess, secret = actions[live], self._secrets[live]
        row = np.column_stack([CODES[guess] + 1, BLACK[guess, secret], WHITE[guess, secret]])
        self._boards[live, self._guesses[live]] = row
        self._guesses += live
        self.won[live] = guess == secret
        self.terminated |= self.won | (self._guesses == TURNS)
        return 0.0 - live

    def observations(self) -> Array:
        return self._boards.reshape(self.count, -1).copy()

    def scores(self) -> Array:
        return self._guesses.copy()

    def secrets(self, game: int) -> dict[str, Any]:
        return {"code": NAMES[self._secrets[game]]}

    def case_count(self) -> int:
        return len(CODES)

    def case_options(self, cases: range) -> dict[str, Any]:
        return {"code": NAMES[cases.start : cases.stop]}
