"""What a policy file says about its policy."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from ...envs.arrays import Bits
from ...envs.errors import GuessGymError, a_few
from ..config_files import Section
from .network import Network


class Architecture(Section):
    kind: str | None = None
    """None picks the one that suits the game."""
    width: int = Field(default=64, ge=1, le=1024)
    depth: int = Field(default=2, ge=1, le=16)

    @classmethod
    def of(cls, network: Network[Any]) -> Self:
        return cls.model_validate(network, from_attributes=True)

    def build(self, setup: Any, learning: Any) -> Network[Any]:
        networks: Sequence[type[Network[Any]]] = learning.networks
        for network in networks:
            if self.kind in (None, network.kind):
                return network(setup, self.width, self.depth, learning.ignored_columns)
        kinds = a_few(network.kind for network in networks)
        raise GuessGymError(f"a {self.kind!r} network does not fit this game; choose from {kinds}")


class WordFacts(Section):
    """The list and the split that a Hangman policy trained on."""

    alphabet: str
    digest: str
    size: int
    split: str
    split_seed: int
    test_size: int


class BoardFacts(Section):
    digest: str
    names: list[str]
    traits: list[str]
    rules: Literal["narrow", "official"]
    name_questions: bool


class SetupFacts(Section):
    """Of a game that has no facts of its own."""

    kind: str
    sizes: list[int]
    actions: int


class Metadata(Section):
    format: Literal["guessgym-policy"] = "guessgym-policy"
    version: Literal[1] = 1
    game: str
    network: Architecture
    words: WordFacts | None = None
    board: BoardFacts | None = None
    setup: SetupFacts | None = None
    method: str
    """How these weights were learned, such as "warm start (words), then maskable-ppo"."""
    seed: int | None = None
    steps: int = 0
    cpu_seconds: float | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    """The training config, with paths cut down to file names."""


def fingerprints(words: Iterable[str]) -> Bits:
    """64 bits a word, by which a policy recognises its training words in any list."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def seen_in(*setups: Any) -> Bits:
    """The fingerprints of the words that a training in these setups can meet."""
    return fingerprints(word for setup in setups for word in setup.word_lists().played)
