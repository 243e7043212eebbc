"""Adversarial Hangman for two players, as a PettingZoo environment: a guesser and a host."""

from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box

from ..arrays import Array, Ints, Masks
from ..core.engine import Options
from ..core.two_players import TwoPlayerEnv
from .cheating import CheatingEngine
from .observation import PLACES
from .word_index import families_of
from .words import WordList

GUESSER, HOST = 0, 1


@lru_cache(maxsize=16)
def _most_families(pool: WordList) -> int:
    """No guess ever has more answers than some first guess has."""
    groups = (np.flatnonzero(pool.lengths == length) for length in np.unique(pool.lengths))
    letters = range(len(pool.alphabet))
    return max(len(families_of(pool, rows, letter)) for rows in groups for letter in letters)


class HangmanAECEnv(TwoPlayerEnv[CheatingEngine]):
    """player_0 guesses, as in AdversarialHangman-v0. player_1 answers.

    The host's action k keeps the kth largest family, so every answer fits some word, and
    action 0 is the largest-family cheater. A masked action answers for the word now held.
    """

    metadata = TwoPlayerEnv.metadata | {"name": "adversarial_hangman_v0"}
    game_name = "adversarial-hangman"
    no_other_side = MappingProxyType({"cheat": False})
    one_player_arguments = ("adversary", "cheat", "cheat_threshold", "transparent", "ghost")

    @property
    def alphabet(self) -> str:
        return self.engine.setup.alphabet

    @property
    def _slots(self) -> int:
        return _most_families(self.engine.setup.pool)

    def _spaces(self, seat: int) -> tuple[Space[Any], int]:
        setup = self.engine.setup
        if seat == GUESSER:
            return setup.observation_space, setup.action_count
        highest = np.concatenate(
            [
                setup.observation_space.nvec - 1,
                np.ones(setup.action_count + self._slots),
                np.full(self._slots, PLACES),
            ]
        )
        return Box(0, highest.astype(np.float32), dtype=np.float32), self._slots

    def _deal(self, options: Options) -> int:
        self.engine.deal(np.arange(1), options)
        self._guess: Ints = np.arange(0)
        self._families: dict[int, int] = {}
        return GUESSER

    def _move(self, seat: int, action: Ints) -> float:
        if seat == GUESSER:
            self._guess, self._families = action, self.engine.families(0, int(action[0]))
            return 0.0
        guess, answers = self._guess, np.array(list(self._families))
        self._guess, self._families = np.arange(0), {}
        if action[0] >= len(answers):
            return float(self.engine.play(guess)[0])
        return float(self.engine.play_answering(guess, answers[action])[0])

    def _observation(self, seat: int) -> Array:
        seen: Array = self.engine.observations()[0]
        if seat == GUESSER:
            return seen
        letter = np.zeros(len(self.alphabet))
        letter[self._guess] = 1
        shares, shown = np.zeros((2, self._slots))
        for slot, (answer, size) in enumerate(self._families.items()):
            shares[slot], shown[slot] = size / self.engine.fitting_counts[0], answer.bit_count()
        return np.concatenate([seen, letter, shares, shown], dtype=np.float32)

    def _mask(self, seat: int) -> Masks:
        # Never empty, even out of turn: libraries that sample from an empty mask go wrong.
        host = np.arange(self._slots) < max(len(self._families), 1)
        mask: Masks = host.astype(np.int8) if seat == HOST else self.engine.masks()[0]
        return mask

    def _info(self, seat: int) -> dict[str, Any]:
        engine = self.engine
        if engine.over[0]:
            return {"mistakes": int(engine.scores()[0]), **engine.secrets(0)}
        return {"answers": tuple(self._families)} if seat == HOST else {}
