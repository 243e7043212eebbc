"""The networks as torch modules, from a tensor of observations to a tensor of scores."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...envs.errors import GuessGymError, quoted
from ..policies.layers import Layers
from ..policies.network import Network, Outputs
from ..policies.own_network import OwnNetwork
from ..policies.torch_modules import OwnModule, PolicyModule

_NEAR_ZERO = 0.05


class _LookUp(torch.autograd.Function):
    """`embedding_bag`, whose own gradient takes several times as long on a CPU."""

    @staticmethod
    def forward(context: Any, table: Tensor, indices: Tensor) -> Tensor:
        context.save_for_backward(indices)
        context.rows = len(table)
        return functional.embedding_bag(indices, table.detach().contiguous(), mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        """Another sum of rows: for each of the table's, the gradients of those who named it."""
        (indices,) = context.saved_tensors
        named = indices.reshape(-1)
        uses = named.new_zeros(context.rows).scatter_add_(0, named, torch.ones_like(named))
        keys = named.short() if context.rows <= 2**15 else named.int()  # Fewer bits sort sooner.
        users = keys.argsort(stable=True) // indices.shape[1]
        starts = uses.cumsum(0) - uses
        return functional.embedding_bag(users, gradient.contiguous(), starts, mode="sum"), None


class TorchLayers(Layers):
    xp = torch

    def __init__(self, weights: Mapping[str, Tensor], like: Tensor, dtype: torch.dtype) -> None:
        super().__init__(weights)
        self._device, self._dtype = like.device, dtype

    def cast(self, values: Tensor) -> Tensor:
        return values.to(self._dtype)

    def as_float32(self, values: Tensor) -> Tensor:
        return values.float()

    def as_int64(self, values: Tensor) -> Tensor:
        return values.long()

    def arange(self, count: int) -> Tensor:
        return torch.arange(count, device=self._device)

    def pad(self, rows: Tensor, before: int, after: int) -> Tensor:
        return functional.pad(rows, (before, after))

    def windows(self, values: Tensor, starts: Tensor, size: int) -> Tensor:
        return values.unfold(0, size, 1).index_select(0, starts)

    def integer_product(self, rows: Tensor, factors: Tensor) -> Tensor:
        # CUDA has no matrix product of integers. The terms are quickest with the batch innermost.
        terms = rows.T.int().contiguous()[:, None] * factors.int()[:, :, None]
        return terms.sum(0, dtype=torch.int32).T.long().contiguous()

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
        return inputs.relu_()

    def softmax(self, rows: Tensor) -> Tensor:
        return rows.softmax(dim=1)

    def take(self, rows: Tensor, indices: Tensor) -> Tensor:
        return rows.index_select(0, indices)

    def look_up(self, table: Tensor, indices: Tensor) -> Tensor:
        return self.cast(_LookUp.apply(table, indices))  # type: ignore[no-untyped-call]

    def sum_by(self, rows: Tensor, groups: Tensor, count: int) -> Tensor:
        indices = groups[:, None].expand_as(rows)
        return rows.new_zeros(count, rows.shape[1]).scatter_add(0, indices, rows)

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self.cast(self.weights[f"{name}_weight"]), self.cast(self.weights[f"{name}_bias"])


class TorchNetwork(PolicyModule):
    network: Network[Any]

    def __init__(self, network: Network[Any], bfloat16: bool = False) -> None:
        super().__init__()
        self.network = network
        self.in_bfloat16 = bfloat16
        self.weights = weights = nn.ParameterDict()
        for name, shape in network.weight_shapes().items():
            if name.endswith("_bias"):
                weights[name] = torch.zeros(shape)
            else:
                gain = _NEAR_ZERO if name.endswith(("out_weight", "_table")) else 1
                weights[name] = torch.randn(shape) * gain * (2 / shape[1]) ** 0.5
        for name, constant in network.constants().items():
            self.register_buffer(name, torch.tensor(constant), persistent=False)

    def outputs(self, observations: Tensor) -> Outputs:
        weights = dict(self.weights.named_parameters()) | dict(self.named_buffers())
        dtype = torch.bfloat16 if self.in_bfloat16 else torch.float32
        return self.network.forward(TorchLayers(weights, observations, dtype), observations)


def module_of(network: Network[Any] | OwnNetwork, bfloat16: bool = False) -> PolicyModule:
    if isinstance(network, OwnNetwork):
        return OwnModule(network)
    return TorchNetwork(network, bfloat16)


def critic_inputs(outputs: Outputs, observations: Tensor, highest: Tensor) -> Tensor:
    """The critic starts out knowing nothing, and its gradients would undo a warm start."""
    summary = functional.normalize(outputs.summary.detach().float())
    return summary if outputs.summary_suffices else torch.hstack([summary, observations / highest])


def critic_input_count(module: PolicyModule) -> int:
    outputs, (numbers,) = module.blank_outputs(), module.network.setup.observation_space.shape
    return int(outputs.summary.shape[1] + (0 if outputs.summary_suffices else numbers))


def make_critic(inputs: int, width: int) -> nn.Module:
    relu = nn.ReLU(inplace=True)
    hidden = nn.Linear(inputs, width), relu, nn.Linear(width, width), relu
    return nn.Sequential(*hidden, nn.Linear(width, 1))


def require_finite(*tensors: Tensor) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise GuessGymError("the training diverged; lower the learning rate")


def find_device(name: str) -> torch.device:
    # A GPU whose driver is too old is counted, but is not available.
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    counts = {"cuda": gpus, "mps": torch.mps.device_count(), "cpu": 1}
    device = torch.device(next(filter(counts.get, counts)) if name == "auto" else name)
    if (device.index or 0) >= counts[device.type]:
        raise GuessGymError(
            f"torch {torch.__version__} finds no device {quoted(name)} here; "
            "use 'cpu' or 'auto', or install a build of torch for that device"
        )
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is slower than single precision."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return any(present for name, present in capabilities.items() if "bf16" in name)
