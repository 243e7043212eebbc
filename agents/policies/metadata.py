"""What a policy file says about its policy."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ...envs.arrays import Bits
from ...envs.errors import GuessGymError, a_few, quoted
from ..config_files import AgentName, Section
from ..loading.source import Source, kind_of
from .network import DEFAULT_ROWS, Network
from .own_network import OwnNetwork


def omitted_if_default(default: Any, **limits: Any) -> Any:
    """A key that release 0.1 lacked. Dumps omit its default, and so match those that it stored."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


class Architecture(Section):
    kind: AgentName | None = None
    """None picks the game's default, and "FILE.py:NAME" is the user's own torch module."""
    width: int = Field(default=64, ge=1, le=1024)
    depth: int = Field(default=2, ge=1, le=16)
    rows: int = omitted_if_default(DEFAULT_ROWS, ge=2, le=2**21)
    """Of the table, in a network that hashes into one."""

    @classmethod
    def of(cls, network: Network[Any] | OwnNetwork) -> Self:
        return cls.model_validate(network, from_attributes=True)

    def build(
        self, setup: Any, learning: Any, code: dict[str, str] | None = None
    ) -> Network[Any] | OwnNetwork:
        """`code` is what a policy's file holds of the user's own module."""
        if self.kind and kind_of(self.kind) == "code":
            if code is None:
                return OwnNetwork.read(Source.of(self.kind), setup, self.width, self.depth)
            return OwnNetwork(self.kind, setup, self.width, self.depth, code)
        networks: Sequence[type[Network[Any]]] = learning.networks
        for network in networks:
            if self.kind in (None, network.kind):
                return network(setup, self.width, self.depth, self.rows, learning.ignored_columns)
        kinds = a_few(network.kind for network in networks)
        raise GuessGymError(
            f"a {quoted(self.kind)} network does not fit this game; "
            f"choose from {kinds}, or give FILE.py:NAME"
        )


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
    combine: int = omitted_if_default(1)


class SetupFacts(Section):
    """Of a game that has no facts of its own."""

    kind: str
    sizes: list[int]
    actions: int


class Metadata(Section):
    format: Literal["guessgym-policy"] = "guessgym-policy"
    version: Literal[4] = 4
    game: str
    network: Architecture
    words: WordFacts | None = None
    board: BoardFacts | None = None
    setup: SetupFacts | None = omitted_if_default(None)
    code: dict[str, str] = omitted_if_default({})
    """The source of a network that is the user's own module."""
    method: str
    """How these weights were learned, such as "warm start (words), then maskable-ppo"."""
    chosen_against: list[str] = Field(default_factory=list)
    """The opponents or hosts in the validation that picked these weights as the best round's."""
    validated_on: str = ""
    """The games of that validation, in a line."""
    temperature: float = Field(default=1.0, gt=0)
    """What RL that goes on from these weights divides the scores by, unless told."""
    sampled: bool = False
    """Whether it is meant to play by its chances, and not to take its likeliest action."""
    sampling_temperature: float | None = Field(default=1.0, gt=0)
    """Its chances are the softmax of its scores over this. DQN's scores give none, so None."""
    seed: int | None = None
    steps: int = 0
    cpu_seconds: float | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    """The training config, with paths cut down to file names."""

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, content: Any) -> Any:
        if content.get("version") in (1, 2):  # The method is their only record of a temperature.
            from_words = "warm start (words)" in str(content.get("method"))
            content = {**content, "version": 3, "temperature": 0.1 if from_words else 1.0}
        if content.get("version") == 3:
            content = {**content, "version": 4, "sampling_temperature": _last_temperature(content)}
        return content


def _last_temperature(content: dict[str, Any]) -> Any:
    """That of the last phase of a training, from what version 3 recorded."""
    phase = str(content.get("method")).rpartition(", then ")[2].lower()
    if phase.startswith("dqn"):
        return None
    if "imitating" in phase:
        return 1.0
    stated = None
    if phase.endswith("ppo"):
        with suppress(KeyError, TypeError):
            stated = content["settings"]["rl"]["temperature"]
    return stated or content.get("temperature", 1.0)


def fingerprints(words: Iterable[str]) -> Bits:
    """64 bits a word, by which a policy recognises its training words in any list."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def seen_in(*setups: Any) -> Bits:
    """The fingerprints of the words that a training in these setups can meet."""
    return fingerprints(word for setup in setups for word in setup.word_lists().played)
