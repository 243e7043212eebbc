"""Builds a network from the three facts that a config or a policy file gives."""

from typing import Any, Literal, Self

from pydantic import Field

from ...envs.errors import GuessGymError
from ...envs.hangman.setup import HangmanSetup
from ..config_files import Section
from .guess_who_network import SplitNetwork
from .hangman_network import ConvolutionNetwork
from .network import AnySetup, FlatNetwork, Network


class Architecture(Section):
    kind: Literal["convolution", "splits", "mlp"] | None = None
    """None picks the one that suits the game."""
    width: int = Field(default=64, ge=1, le=1024)
    depth: int = Field(default=2, ge=1, le=16)

    @classmethod
    def of(cls, network: Network[Any]) -> Self:
        return cls.model_validate(network, from_attributes=True)

    def build(self, setup: AnySetup) -> Network[Any]:
        suited: Any = ConvolutionNetwork if isinstance(setup, HangmanSetup) else SplitNetwork
        if self.kind == FlatNetwork.kind:
            return FlatNetwork(setup, self.width, self.depth)
        if self.kind not in (None, suited.kind):
            raise GuessGymError(
                f"a {self.kind!r} network does not fit this game; use {suited.kind!r} or 'mlp'"
            )
        network: Network[Any] = suited(setup, self.width, self.depth)
        return network
