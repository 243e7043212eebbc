"""What a policy file says about its policy."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ...envs.arrays import Bits
from ...envs.hangman.setup import HangmanSetup
from ..config_files import Section
from .architectures import Architecture
from .network import AnySetup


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


class Metadata(Section):
    format: Literal["guessgym-policy"] = "guessgym-policy"
    version: Literal[1] = 1
    game: Literal["hangman", "adversarial-hangman", "guess-who"]
    network: Architecture
    words: WordFacts | None = None
    board: BoardFacts | None = None
    method: str
    """How these weights were learned, such as "warm start (words), then maskable-ppo"."""
    seed: int | None = None
    steps: int = 0
    cpu_seconds: float | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    """The training config, with paths cut down to file names."""


def setup_facts(setup: AnySetup) -> dict[str, Any]:
    """The fields of `Metadata` that follow from the game."""
    if isinstance(setup, HangmanSetup):
        words = WordFacts(
            alphabet=setup.alphabet,
            digest=setup.words.digest,
            size=len(setup.words),
            split=setup.split,
            split_seed=setup.split_seed,
            test_size=setup.test_size,
        )
        return {"words": words}
    board = BoardFacts(
        digest=setup.board.digest,
        names=list(setup.board.names),
        traits=list(setup.board.traits),
        rules="official" if setup.official else "narrow",
        name_questions=setup.name_questions,
    )
    return {"board": board}


def fingerprints(words: Sequence[str]) -> Bits:
    """64 bits a word, by which a policy recognises its training words in any list."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def seen_in(*setups: AnySetup) -> Bits:
    """The fingerprints of the words that a training in these setups can meet."""
    pools = [fingerprints(setup.word_lists().played) for setup in setups]
    return np.concatenate([np.zeros(0, np.uint64), *pools])
