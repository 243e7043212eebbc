"""The few operations that the networks are made of, in NumPy.

Each network is written once against this class. Training swaps in its torch counterpart.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.arrays import Array, Ints

Tensor = Any
"""A NumPy array in play, a torch tensor in training."""


class Layers:
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights

    def constant(self, values: Array) -> Tensor:
        """An input, in the precision of the hidden layers."""
        return values.astype(np.float32, copy=False)

    def precise(self, values: Tensor) -> Tensor:
        """In single precision, for sums and logarithms that half precision would blur."""
        return values.astype(np.float32, copy=False)

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        outputs = inputs @ self.weights[f"{name}_weight"].T
        outputs += self.weights[f"{name}_bias"]
        return outputs

    def convolve(self, name: str, rows: Tensor) -> Tensor:
        """A linear layer over each row and its two neighbours."""
        padded = np.pad(rows, ((1, 1), (0, 0)))
        return self.linear(name, np.hstack([padded[:-2], rows, padded[2:]]))

    def relu(self, inputs: Tensor) -> Tensor:
        """Overwrites its input."""
        return np.maximum(inputs, 0, out=inputs)

    def log(self, inputs: Tensor) -> Tensor:
        return np.log(inputs)

    def softmax(self, rows: Tensor) -> Tensor:
        powers = np.exp(rows - rows.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def take(self, rows: Tensor, indices: Ints) -> Tensor:
        return rows[indices]

    def look_up(self, table: str, indices: Ints) -> Tensor:
        return self.take(self.weights[table], indices)

    def sum_by(self, rows: Tensor, groups: Ints, count: int) -> Tensor:
        """The sum of each group's rows. `groups` is sorted, and a group may be empty."""
        sums = np.zeros((count, rows.shape[1]), rows.dtype)
        present, starts = np.unique(groups, return_index=True)
        sums[present] = np.add.reduceat(rows, starts)
        return sums


def one_hot(values: Array, size: int) -> Array:
    """Along a new last axis; values past the last class count as the last."""
    return np.eye(size, dtype=np.float32)[np.minimum(values, size - 1)]
