"""Hangman's own warm start, which learns from the hidden letters of words."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...envs.arrays import Array, Bools, Codes, Ints
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from ..policies.network import Outputs
from ..training.config import WarmStart
from ..training.environments import Environments
from ..training.torch_network import TorchNetwork
from ..training.warm_start import Supervised, sample
from .splicing import Splicer

# Batches take turns, so that updates in a row do not see the same words.
_BATCHES_OF_WORDS = 32
# The opening moves teach little, so most games start as if this many letters of running text
# had been guessed.
_HEAD_START = 2, 25
_HEAD_START_SHARE = 0.8
_EXPLORING_SHARE = 0.45
_CALM = 0.1
_PRESENCE_WEIGHT = 0.2


class LearnWords(Supervised):
    """Predicts each blank's letter, and whether each letter is in the word."""

    method = "warm start (words)"

    def __init__(self, settings: WarmStart, module: TorchNetwork, envs: Environments) -> None:
        super().__init__(settings, module)
        (env,) = envs.batches(1)
        self._words, letters = env.setup.pool, env.setup.action_count
        whole_list = envs.setup.words
        counts = np.bincount(self._words.codes.ravel(), minlength=FIRST_LETTER + letters)
        self._frequencies = counts[FIRST_LETTER:] / counts[FIRST_LETTER:].sum()
        shape = (_BATCHES_OF_WORDS, settings.batch_size)
        self._splicer = Splicer(self._words, whole_list) if settings.spliced else None
        self._secrets = np.zeros((*shape, PLACES), np.uint8)
        self._guessed = np.ones((*shape, letters), np.bool_)

    def state(self) -> dict[str, Any]:
        games = {"secrets": torch.tensor(self._secrets), "guessed": torch.tensor(self._guessed)}
        return super().state() | games

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._secrets, self._guessed = state["secrets"].numpy(), state["guessed"].numpy()

    def _play(self, update: int, generator: np.random.Generator) -> Tensor:
        turn = update % _BATCHES_OF_WORDS
        secrets, guessed = self._secrets[turn], self._guessed[turn]
        solved = ~_hidden(secrets, guessed).any(axis=1)
        secrets[solved], guessed[solved] = self._deal(solved.sum(), generator)

        words = secrets.astype(np.int64)
        hidden = _hidden(words, guessed)
        no_lives = np.zeros((len(words), 1), np.int64)
        seen = np.hstack([np.where(hidden, BLANK, words), guessed, no_lives])
        outputs = self.module(seen)
        loss = _word_loss(outputs, words, seen)
        boldness = np.where(generator.random((len(words), 1)) < _EXPLORING_SHARE, 1, _CALM)
        guessed[np.arange(len(words)), sample(outputs, ~guessed, boldness, generator)] = True
        return loss

    def _deal(self, count: int, generator: np.random.Generator) -> tuple[Codes, Bools]:
        rows = generator.integers(len(self._words), size=count)
        secrets = self._words.codes[rows]
        if self._splicer:
            chosen = generator.random(count) < self._settings.spliced
            secrets[chosen] = self._splicer.splice(rows[chosen], generator)
        draws = generator.uniform(*_HEAD_START, (count, 1))
        guessed = generator.poisson(draws * self._frequencies) > 0
        unsolved = _hidden(secrets, guessed).any(axis=1)
        ahead = unsolved & (generator.random(count) < _HEAD_START_SHARE)
        return secrets, guessed & ahead[:, None]


def _hidden(words: Array, guessed: Bools) -> Bools:
    shown = np.pad(guessed, ((0, 0), (FIRST_LETTER, 0)), constant_values=True)
    return ~np.take_along_axis(shown, words, axis=1)


def _word_loss(outputs: Outputs, words: Ints, seen: Ints) -> Tensor:
    games, places = np.nonzero(observation.places(seen) == BLANK)
    letters = words[games, places] - FIRST_LETTER
    present = np.zeros(outputs.scores.shape, np.bool_)
    present[games, letters] = True
    # A score is the logarithm of a hazard: the letter misses with probability exp(-hazard).
    hazards = outputs.scores.clamp(max=10).exp()
    likelihoods = torch.where(torch.tensor(present), (1e-6 - (-hazards).expm1()).log(), -hazards)
    loss = -_PRESENCE_WEIGHT * likelihoods[torch.tensor(observation.guessed(seen) == 0)].sum()
    if outputs.blanks is not None:
        # A word's last few blanks cost more mistakes than its first many.
        weights = torch.tensor(np.bincount(games)[games] ** -0.5, dtype=torch.float32)
        right = outputs.blanks.gather(1, torch.tensor(letters)[:, None])[:, 0]
        loss = loss - ((right + 1e-9).log() * weights).sum()
    mean: Tensor = loss / len(words)
    return mean
