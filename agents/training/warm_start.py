"""Supervised learning before RL: from the hidden letters of words, or from a teacher's moves.

In both, the network plays the games that it learns from, so it meets its own mistakes, and one
forward pass gives both the loss and the next move.
"""

from abc import abstractmethod
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from ...envs.arrays import Array, Bools, Codes, Ints
from ...envs.core.players import Actor
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from ...envs.hangman.setup import HangmanSetup
from ..lookup import make_agent
from ..policies.network import Outputs
from .arena import Arena
from .config import WORDS, WarmStart
from .phase import Phase, Tick
from .splicing import Splicer
from .torch_network import TorchNetwork

# Batches take turns, so that updates in a row do not see the same words.
_BATCHES_OF_WORDS = 32
# The opening moves teach little, so most games start as if this many letters of running text
# had been guessed.
_HEAD_START = 2, 25
_HEAD_START_SHARE = 0.8
_EXPLORING_SHARE = 0.45
_CALM = 0.1
_PRESENCE_WEIGHT = 0.2
_WEIGHT_DECAY = 0.1
_FORBIDDEN = -1e9


class _Supervised(Phase):
    name = "warm-start"

    def __init__(self, settings: WarmStart, module: TorchNetwork) -> None:
        super().__init__(settings.steps, settings.rounds, settings.batch_size)
        self.module = module
        self._settings = settings
        self._optimizer = torch.optim.AdamW(
            module.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> None:
        generator = np.random.default_rng(seed)
        size = self._settings.batch_size
        for done in range(start, end, size):
            loss = self._play(done // size, generator)
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1.0, foreach=True)
            rate = self._settings.learning_rate * self.rate_share(done + size // 2)
            self._optimizer.param_groups[0]["lr"] = rate
            self._optimizer.step()
            tick(done + size)

    def state(self) -> dict[str, Any]:
        return {"module": self.module.state_dict(), "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self.module.load_state_dict(state["module"])
        self._optimizer.load_state_dict(state["optimizer"])

    @abstractmethod
    def _play(self, update: int, generator: np.random.Generator) -> Tensor:
        """Make a move in each game of a batch; returns the loss on the positions before it."""


class LearnWords(_Supervised):
    """Predicts each blank's letter, and whether each letter is in the word."""

    method = f"warm start ({WORDS})"

    def __init__(self, settings: WarmStart, module: TorchNetwork, arena: Arena) -> None:
        super().__init__(settings, module)
        (env,) = arena.batches(1)
        self._words, letters = env.setup.pool, env.setup.action_count
        whole_list = cast(HangmanSetup, arena.setup).words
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
        guessed[np.arange(len(words)), _sample(outputs, ~guessed, boldness, generator)] = True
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


class Imitate(_Supervised):
    """Predicts the move that a teacher would make."""

    def __init__(
        self, settings: WarmStart, module: TorchNetwork, arena: Arena, teacher: str, label: str
    ) -> None:
        super().__init__(settings, module)
        self.method = f"warm start (imitating {label})"
        self._envs = arena.batches(settings.batch_size)
        # A teacher for each opponent, since a best response depends on it.
        self._teachers = [
            Actor(make_agent(teacher, env), env.setup, "teacher") for env in self._envs
        ]

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> None:
        for index, env in enumerate(self._envs):
            env.reset(seed=seed + index * self._settings.batch_size)
        super().run_round(start, end, seed, tick)

    def _play(self, update: int, generator: np.random.Generator) -> Tensor:
        parts = [env.engine.observations() for env in self._envs]
        advice = [
            teacher.act(part, lambda: generator.random(len(part)))  # noqa: B023
            for teacher, part in zip(self._teachers, parts, strict=True)
        ]
        seen = np.concatenate(parts)
        allowed = self.module.network.setup.allowed(seen)
        outputs = self.module(seen)
        actions = _sample(outputs, allowed, 1.0, generator)
        for env in self._envs:
            env.engine.play(actions[: env.num_envs])
            env.engine.deal(np.flatnonzero(env.engine.over))
            actions = actions[env.num_envs :]
        # A teacher may repeat itself once a game is decided, and that is nothing to learn.
        targets = np.concatenate(advice)
        usable = torch.tensor(allowed[np.arange(len(seen)), targets])
        logits = outputs.scores.masked_fill(torch.tensor(~allowed), _FORBIDDEN)
        losses = torch.nn.functional.cross_entropy(logits, torch.tensor(targets), reduction="none")
        return losses[usable].sum() / len(seen)


def _sample(
    outputs: Outputs, allowed: Bools, temperature: Array | float, generator: np.random.Generator
) -> Ints:
    noisy = outputs.scores.numpy(force=True) + temperature * generator.gumbel(size=allowed.shape)
    actions: Ints = np.where(allowed, noisy, -np.inf).argmax(axis=1)
    return actions
