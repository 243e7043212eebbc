"""The few operations that the networks are made of, in NumPy.

Each network is written once against this class. Training swaps in its torch counterpart.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Tensor = Any
"""A NumPy array in play, a torch tensor in training."""


class Layers:
    xp: Any = np
    """The array library, for what NumPy and torch spell alike."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        """`weights` includes the network's constants."""
        self.weights = weights

    def cast(self, values: Tensor) -> Tensor:
        """In the precision of the hidden layers."""
        return self.as_float32(values)

    def as_float32(self, values: Tensor) -> Tensor:
        """In single precision, for sums and logarithms that half precision would blur."""
        return values.astype(np.float32, copy=False)

    def as_int64(self, values: Tensor) -> Tensor:
        return values.astype(np.int64, copy=False)

    def arange(self, count: int) -> Tensor:
        return np.arange(count)

    def one_hot(self, values: Tensor, size: int) -> Tensor:
        """Along a new last axis; values outside the classes count as the nearest."""
        eye = self.cast(self.arange(size)[:, None] == self.arange(size))
        return self.take(eye, values.clip(0, size - 1).reshape(-1)).reshape(*values.shape, size)

    def join(self, *parts: Tensor) -> Tensor:
        """Along the last axis, as the inputs of a layer."""
        return self.xp.concatenate([self.cast(part) for part in parts], axis=-1)

    def pad(self, rows: Tensor, before: int, after: int) -> Tensor:
        """With columns of zeros."""
        return np.pad(rows, ((0, 0), (before, after)))

    def windows(self, values: Tensor, starts: Tensor, size: int) -> Tensor:
        """A row of `size` neighbouring values from each start."""
        return np.lib.stride_tricks.sliding_window_view(values, size)[starts]

    def integer_product(self, rows: Tensor, factors: Tensor) -> Tensor:
        """A matrix product whose entries are below 2**31."""
        return rows @ factors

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

    def softmax(self, rows: Tensor) -> Tensor:
        powers = np.exp(rows - rows.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def take(self, rows: Tensor, indices: Tensor) -> Tensor:
        return rows[indices]

    def look_up(self, table: Tensor, indices: Tensor) -> Tensor:
        """For each row of `indices`, the sum of the table's rows that it names."""
        return table.take(indices.T, axis=0).sum(axis=0)

    def sum_by(self, rows: Tensor, groups: Tensor, count: int) -> Tensor:
        """The sum of each group's rows. `groups` is sorted, and a group may be empty."""
        sums = np.zeros((count, rows.shape[1]), rows.dtype)
        present, starts = np.unique(groups, return_index=True)
        sums[present] = np.add.reduceat(rows, starts)
        return sums
