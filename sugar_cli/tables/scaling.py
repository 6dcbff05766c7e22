"""Bringing a table's columns to one scale, by what its training rows alone say."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats, Rows
from sugar_cli.core.errors import SugarError

ScalingName: TypeAlias = Literal["auto", "standard", "range", "none"]

LARGEST_VALUE = 1e30  # float32 holds it, and float64 its square
_BLOCK_CELLS = 1 << 20
# One wild value, or a column that is nearly always 0, would otherwise swamp a step of training.
_DEVIATIONS = 6.0
_SPARSE_LENGTH = 5.0  # the root mean square of sparse rows' lengths, once scaled


@dataclass(frozen=True)
class Scaling:
    """(x − offset) · factor, clipped to `bounds`. A constant column has the factor 0."""

    offset: Floats
    factor: Floats
    bounds: Floats

    @classmethod
    def learn(cls, x: Rows, name: ScalingName) -> "Scaling":
        """`standard`: mean 0 and deviation 1. `range`: from 0 to 1."""
        if name == "none":
            unbounded = np.array([-LARGEST_VALUE, LARGEST_VALUE])
            return cls(np.zeros(x.shape[1]), np.ones(x.shape[1]), unbounded)
        if not isinstance(x, np.ndarray):
            return cls._keeping_zeros(x, name)
        low, high = x.min(axis=0).astype(np.float64), x.max(axis=0).astype(np.float64)
        varies = high - low > 1 / LARGEST_VALUE
        if name == "range" or (name == "auto" and _bounded(low[varies], high[varies])):
            offset, spread, bounds = low, high - low, [0.0, 1.0]
        else:
            offset = x.mean(axis=0, dtype=np.float64)
            squares = sum(np.square(x[rows] - offset).sum(axis=0) for rows in _blocks(x))
            spread, bounds = np.sqrt(squares / len(x)), [-_DEVIATIONS, _DEVIATIONS]
        return cls(offset, varies / np.where(varies, spread, 1), np.array(bounds))

    @classmethod
    def _keeping_zeros(cls, x: Rows, name: ScalingName) -> "Scaling":
        """One factor for all columns, so that a rare word does not outweigh a common one."""
        if name != "auto":
            raise SugarError(f"scaling={name} would fill sparse rows in. Use auto or none.")
        length = np.linalg.norm(x.data.astype(np.float64)) / np.sqrt(x.shape[0])
        factor = _SPARSE_LENGTH / length if length > 1 / LARGEST_VALUE else 0.0
        bounds = np.array([-_DEVIATIONS, _DEVIATIONS]) * _SPARSE_LENGTH
        return cls(np.zeros(x.shape[1]), np.full(x.shape[1], factor), bounds)

    def __call__(self, x: Rows) -> Rows:
        """In float32. The offset goes first, in float64, or a timestamp would lose its digits."""
        if not isinstance(x, np.ndarray):
            if self.offset.any():
                return self(x.toarray())
            values = np.clip(x.data * self.factor[x.indices], *self.bounds).astype(np.float32)
            return type(x)((values, x.indices, x.indptr), x.shape)
        scaled = np.empty(x.shape, np.float32)
        for rows in _blocks(x):
            scaled[rows] = np.clip((x[rows] - self.offset) * self.factor, *self.bounds)
        return scaled


def _bounded(low: Floats, high: Floats) -> bool:
    """Whether the columns are shares, or most have the very same ends, as pixels and flags do."""
    if np.all((low >= 0) & (high <= 1)):
        return True
    _, counts = np.unique(np.column_stack((low, high)), axis=0, return_counts=True)
    return bool(counts.max() > max(1, len(low) / 2))


def _blocks(x: Floats) -> list[slice]:
    size = max(1, _BLOCK_CELLS // x.shape[1])
    return [slice(start, start + size) for start in range(0, len(x), size)]
