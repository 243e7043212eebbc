"""A network as a torch module, and the user's own, which needs torch to play as well."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ...envs.arrays import Array
from ...envs.errors import GuessGymError, quoted
from ..loading.code import describe
from .network import Network, Outputs
from .own_network import OwnNetwork


class PolicyModule(nn.Module, ABC):
    network: Network[Any] | OwnNetwork
    weights: nn.Module
    in_bfloat16 = False

    @abstractmethod
    def outputs(self, observations: Tensor) -> Outputs: ...

    def forward(self, observations: Tensor) -> Any:
        return self.outputs(observations).scores

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def blank_outputs(self) -> Outputs:
        """For their sizes alone, so they must not move a normalising layer's statistics."""
        shape = 2, *self.network.setup.observation_space.shape
        with torch.no_grad():
            outputs = self.eval().outputs(torch.zeros(shape, dtype=torch.long, device=self.device))
        self.train()
        return outputs

    def arrays(self) -> dict[str, Array]:
        state = self.weights.state_dict()
        return {name: weight.float().numpy(force=True).copy() for name, weight in state.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        self.weights.load_state_dict({name: self.tensor(array) for name, array in arrays.items()})


class OwnModule(PolicyModule):
    def __init__(self, network: OwnNetwork) -> None:
        super().__init__()
        self.network, own = network, network.module()
        if not (isinstance(own, nn.Module) and list(own.parameters())):
            raise GuessGymError(f"{network.kind} gave {quoted(own)}, not a torch module to train")
        # Under a prefix, its weights' names cannot clash with a policy file's other arrays.
        self.weights = nn.Sequential(own)
        self.blank_outputs()

    def outputs(self, observations: Tensor) -> Outputs:
        try:
            scores = self.weights(observations.long())
        except Exception as error:
            raise GuessGymError(f"{self.network.kind}: {describe(error)}") from error
        shape = len(observations), self.network.setup.action_count
        if getattr(scores, "shape", None) != shape:
            raise GuessGymError(f"{self.network.kind} must give scores of shape {shape}")
        return Outputs(scores.float(), scores)
