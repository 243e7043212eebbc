"""Hangman's own warm start, which learns from the hidden letters of words."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from ...baselines.hangman.language.analogies import analogies
from ...envs.arrays import Codes, Ints, frozen
from ...envs.hangman import observation
from ...envs.hangman.engine import HangmanEngine
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from ..policies.network import Outputs
from ..policies.torch_modules import PolicyModule
from ..training.config import WarmStart
from ..training.environments import Environments
from ..training.warm_start import Supervised, sample
from .splicing import Splicer

# This many batches of games go on at once, so that updates in a row do not see the same words.
_BATCHES = 16
# The opening moves teach little, so most games are joined once this many letters of running text
# have been guessed.
_HEAD_START = 2, 25
_HEAD_START_SHARE = 0.8
_EXPLORING_SHARE = 0.45
_CALM = 0.1
_PRESENCE_WEIGHT = 0.2
# Analogies that many words agree on are real far more often than the rest.
_SUPPORT_POWER = 1.6


class LearnWords(Supervised):
    """Predicts each blank's letter, and whether each letter is in the word. No host cheats."""

    method = "warm start (words)"
    # Its scores say which letters are there, and as a policy they are too flat.
    next_temperature = 0.1
    sampling_temperature = next_temperature

    def __init__(self, settings: WarmStart, module: PolicyModule, envs: Environments) -> None:
        super().__init__(settings, module)
        stated = envs.training_engine
        self._words, self._draw = stated.setup.pool, stated.draw
        count = _BATCHES * settings.batch_size
        self._engine = HangmanEngine(count, lives=None, **stated.setup.arguments())
        symbols = FIRST_LETTER + stated.setup.action_count
        counts = np.bincount(self._words.codes.ravel(), minlength=symbols)[FIRST_LETTER:]
        self._gaps = (counts.sum() / np.maximum(counts, 1e-9)).astype(np.float32)
        lists = self._words, envs.setup.words
        self._splicer = Splicer(*lists, settings.fresh_splices) if settings.spliced else None
        self._analogy_share = 0.0
        if settings.analogies:
            self._analogies, support = analogies(self._words.codes)
            self._support = np.cumsum(support**_SUPPORT_POWER)
            # A short list suggests only a few words, which must not crowd out its own.
            self._analogy_share = settings.analogies * min(support.sum() / len(self._words), 1)

    def _losses(self, seed: int) -> Iterator[Tensor]:
        engine, module, generator = self._engine, self.module, np.random.default_rng(seed)
        ended = np.arange(engine.count)
        engine.streams.seed(seed, ended)
        secrets = np.empty((engine.count, PLACES), np.uint8)
        # How long after its head start each letter would turn up in running text.
        waits = np.empty((engine.count, len(self._gaps)), np.float32)
        while True:
            secrets[ended], count = self._deal(ended, generator), len(ended)
            ahead = generator.uniform(*_HEAD_START, count)
            ahead *= generator.random(count) < _HEAD_START_SHARE
            gaps = generator.standard_exponential((count, len(self._gaps)), np.float32)
            waits[ended] = gaps * self._gaps - ahead[:, None]

            seen, actions, every = engine.observations(), waits.argmin(1), np.arange(engine.count)
            ready = generator.permutation(np.flatnonzero(waits[every, actions] >= 0))
            for games in ready[len(ready) % self.stride :].reshape(-1, self.stride):
                boards = module.tensor(seen[games])
                outputs, allowed = module.outputs(boards), engine.setup.allowed(seen[games])
                exploring = generator.random((len(games), 1)) < _EXPLORING_SHARE
                boldness = np.where(exploring, np.float32(1), np.float32(_CALM))
                actions[games] = sample(outputs.scores, allowed, boldness, generator)
                yield _word_loss(outputs, module.tensor(secrets[games]), boards)
            engine.play(actions)
            waits[every, actions] = np.inf
            ended = np.flatnonzero(engine.over)

    def _deal(self, games: Ints, generator: np.random.Generator) -> Codes:
        rows, kinds = self._draw.rows(self._engine.streams, games), generator.random(len(games))
        words: Codes = self._words.codes[rows]
        if self._splicer:
            chosen = kinds < self._settings.spliced
            words[chosen] = self._splicer.splice(rows[chosen], generator)
        if self._analogy_share:
            chosen = kinds >= 1 - self._analogy_share
            draws = generator.random(chosen.sum()) * self._support[-1]
            words[chosen] = self._analogies[np.searchsorted(self._support, draws)]
        self._engine.deal_codes(games, frozen(words), np.arange(len(games)))
        return words


def _word_loss(outputs: Outputs, words: Tensor, seen: Any) -> Tensor:
    blank: Any = observation.places(seen) == BLANK
    games, places = torch.where(blank)
    letters = words[games, places].long() - FIRST_LETTER
    present = torch.zeros_like(outputs.scores)
    present[games, letters] = 1
    # A score is the logarithm of a hazard: the letter misses with probability exp(-hazard).
    hazards = outputs.scores.clamp(max=10).exp()
    absent = 1 - present - cast(Tensor, observation.guessed(seen))
    loss = (
        _PRESENCE_WEIGHT * (absent * hazards - present * (1 + 1e-6 - (-hazards).exp()).log()).sum()
    )
    if outputs.blanks is not None:
        # A word's last few blanks cost more mistakes than its first many.
        right = outputs.blanks.gather(1, letters[:, None])[:, 0]
        loss = loss - ((right + 1e-9).log() * blank.sum(1).rsqrt()[games]).sum()
    mean: Tensor = loss / len(words)
    return mean
