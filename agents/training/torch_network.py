"""Runs a network on torch, so that it can learn."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from ...envs.arrays import Array, Ints
from ...envs.errors import GuessGymError
from ..policies.layers import Layers, Tensor
from ..policies.network import Network, Outputs

_NEAR_ZERO = 0.05


class TorchLayers(Layers):
    def __init__(self, weights: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        super().__init__(weights)
        self._dtype = dtype
        self._device = weights["input_bias"].device

    def constant(self, values: Array) -> Tensor:
        return torch.as_tensor(values).to(self._device, self._dtype)

    def precise(self, values: Tensor) -> Tensor:
        return values.float()

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, *self._layer(name))

    def convolve(self, name: str, rows: Tensor) -> Tensor:
        # As a channels-last picture one pixel high, the rows need no copying.
        weight, bias = self._layer(name)
        kernel = weight.view(len(weight), 1, 3, -1).permute(0, 3, 1, 2)
        picture = rows.view(1, 1, *rows.shape).permute(0, 3, 1, 2)
        outputs = functional.conv2d(picture, kernel, bias, padding=(0, 1))
        return outputs.permute(0, 2, 3, 1).reshape(len(rows), -1)

    def relu(self, inputs: Tensor) -> Tensor:
        return inputs.relu()

    def log(self, inputs: Tensor) -> Tensor:
        return inputs.log()

    def softmax(self, rows: Tensor) -> Tensor:
        return rows.softmax(dim=1)

    def take(self, rows: Tensor, indices: Ints) -> Tensor:
        return rows.index_select(0, torch.as_tensor(indices, device=self._device))

    def look_up(self, table: str, indices: Ints) -> Tensor:
        return super().look_up(table, indices).to(self._dtype)

    def sum_by(self, rows: Tensor, groups: Ints, count: int) -> Tensor:
        indices = torch.as_tensor(groups, device=self._device)[:, None].expand_as(rows)
        return rows.new_zeros(count, rows.shape[1]).scatter_add(0, indices, rows)

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        return weight.to(self._dtype), bias.to(self._dtype)


class TorchNetwork(nn.Module):
    def __init__(self, network: Network[Any], bfloat16: bool = False) -> None:
        super().__init__()
        self.network = network
        self.in_bfloat16 = bfloat16
        self.weights = nn.ParameterDict()
        for name, shape in network.weight_shapes().items():
            if name.endswith("_bias"):
                self.weights[name] = torch.zeros(shape)
            else:
                gain = _NEAR_ZERO if name.endswith(("out_weight", "_table")) else 1
                self.weights[name] = torch.randn(shape) * gain * (2 / shape[1]) ** 0.5

    def forward(self, observations: Array) -> Outputs:
        dtype = torch.bfloat16 if self.in_bfloat16 else torch.float32
        layers = TorchLayers(dict(self.weights.items()), dtype)
        return self.network.forward(layers, observations)

    def arrays(self) -> dict[str, Array]:
        return {name: weight.numpy(force=True).copy() for name, weight in self.weights.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        self.weights.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def require_finite(*tensors: torch.Tensor) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise GuessGymError("the training diverged; lower the learning rate")


def has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is slower than single precision."""
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return any(present for name, present in capabilities.items() if "bf16" in name)
