"""A learned policy as an agent."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...baselines.agent import Agent
from ...envs.arrays import Array, Ints
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError, quoted
from ...envs.guess_who.setup import GuessWhoSetup, guess_who_setup
from ...envs.hangman.setup import HangmanSetup
from .archive import SavedPolicy, read_policy
from .layers import Layers
from .metadata import Metadata, fingerprints
from .network import AnySetup

# The activations of this many games stay in the processor's cache.
_CHUNK = 128


class Policy(Agent[AnySetup]):
    """Takes the allowed action that its network scores highest."""

    def __init__(self, setup: AnySetup, saved: SavedPolicy, origin: str = "the policy") -> None:
        super().__init__(setup)
        self.metadata = saved.metadata
        self._seen = saved.seen
        self.home = home_setup(saved.metadata, setup, origin)
        self._network = saved.metadata.network.build(self.home)
        if {name: w.shape for name, w in saved.weights.items()} != self._network.weight_shapes():
            raise GuessGymError(f"{origin} is damaged: its weights do not fit its network")
        self._layers = Layers({name: w.astype(np.float32) for name, w in saved.weights.items()})

    def choose(self, observations: Array) -> Ints:
        # Name questions come last, so a policy that never knew them just does not see them.
        seen = np.ascontiguousarray(observations[:, : self.home.observation_space.shape[0]])
        rows = seen.view(f"V{seen.shape[1] * seen.itemsize}").ravel()
        _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
        actions = np.empty(len(firsts), np.int64)
        for start in range(0, len(firsts), _CHUNK):
            chunk = seen[firsts[start : start + _CHUNK]]
            scores = self._network.forward(self._layers, chunk).scores
            allowed = self.home.allowed(chunk)
            actions[start : start + _CHUNK] = np.where(allowed, scores, -np.inf).argmax(axis=1)
        return self._in_this_game(actions[copies], observations)

    def count_seen(self, words: Sequence[str]) -> int:
        """How many of these were among its training words."""
        return int(np.isin(fingerprints(words), self._seen).sum())

    def _in_this_game(self, actions: Ints, observations: Array) -> Ints:
        setup, home = self.setup, self.home
        if not (isinstance(setup, GuessWhoSetup) and isinstance(home, GuessWhoSetup)):
            return actions
        if home.official:
            skipped = setup.question_count - home.question_count
            return actions + skipped * (actions >= home.question_count)
        if not setup.official:
            return actions
        # It never learned to name a character, so it does that when only one is left.
        standing = setup.standing(observations)
        naming = setup.question_count + standing.argmax(axis=1)
        return np.where(standing.sum(axis=1) == 1, naming, actions)


def home_setup(metadata: Metadata, setup: AnySetup, origin: str) -> AnySetup:
    """The setup that the network was made for; an error if it cannot play in `setup`."""
    words, board = metadata.words, metadata.board
    if isinstance(setup, HangmanSetup) and words:
        if words.alphabet != setup.alphabet:
            raise GuessGymError(
                f"{origin} was trained on the alphabet {quoted(words.alphabet)}, "
                f"but these words use {quoted(setup.alphabet)}"
            )
        return setup
    if isinstance(setup, GuessWhoSetup) and board:
        if board.digest != setup.board.digest:
            raise GuessGymError(
                f"{origin} was trained on another board, of {len(board.names)} characters and "
                f"{len(board.traits)} traits; names, traits, answers and their order must all match"
            )
        if board.name_questions and not setup.name_questions:
            raise GuessGymError(f"{origin} asks name questions; set name_questions=true")
        if board.rules == "official" and not setup.official:
            raise GuessGymError(f"{origin} names characters; set rules=official")
        return guess_who_setup(setup.board, board.rules, board.name_questions)
    raise GuessGymError(f"{origin} is a policy for {metadata.game}, not for this game")


def load_policy(source: str | os.PathLike[str], setup: AnySetup, game: str) -> Policy:
    """`source` is a path, or "pretrained" for the policy that ships for `game`."""
    return Policy(setup, read_source(source, game), str(source))


def read_source(source: str | os.PathLike[str], game: str) -> SavedPolicy:
    shipped = find_game(game).policies.get(source) if isinstance(source, str) else None
    return read_policy(Path(shipped or source))
