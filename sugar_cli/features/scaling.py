"""Bringing columns of numbers to one scale, by what the training rows alone say."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import FiniteFloat, GetPydanticSchema
from pydantic_core import core_schema

from sugar_cli.core.arrays import Booleans, Floats, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.values import LARGEST_VALUE, sorted_columns

ScalingName: TypeAlias = Literal["auto", "standard", "range", "none"]

_BLOCK_CELLS = 1 << 20
# One wild value, or a column that is nearly always 0, would otherwise swamp a step of training.
_DEVIATIONS = 6.0
_SPARSE_LENGTH = 5.0  # the root mean square of sparse rows' lengths, once scaled
_NORMAL_IQR = 1.35  # the interquartile range of a normal distribution, in standard deviations
_SOFT_LIMIT = 3.0
_FEWEST_PIXELS = 8
_FEWEST_SHARES = 32


def _as_list(item: Any) -> GetPydanticSchema:
    """Lets pydantic store a NumPy vector as a JSON list."""
    to_list = core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist)
    return GetPydanticSchema(
        lambda _, handler: core_schema.no_info_after_validator_function(
            np.array, handler(list[item]), serialization=to_list
        )
    )


Vector: TypeAlias = Annotated[Floats, _as_list(FiniteFloat)]
Mask: TypeAlias = Annotated[Booleans, _as_list(bool)]


@dataclass(frozen=True)
class Scaling:
    """z = (x − offset) · factor, clipped to `bounds`. A constant column has the factor 0.

    A `robust` column is not clipped but bent towards ±3, as z / √(1 + (z/3)²). This is the smooth
    clipping of RealMLP (Holzmüller, Grinsztajn and Steinwart, 2024).
    """

    offset: Vector
    factor: Vector
    bounds: Vector
    robust: Mask | None = None

    @classmethod
    def learn(cls, x: Rows, name: ScalingName) -> "Scaling":
        """`standard` gives mean 0 and deviation 1, and `range` 0 to 1. NaN in `x` is ignored."""
        if name == "none":
            unbounded = np.array([-LARGEST_VALUE, LARGEST_VALUE])
            return cls(np.zeros(x.shape[1]), np.ones(x.shape[1]), unbounded)
        if not isinstance(x, np.ndarray):
            return cls._keeping_zeros(x, name)
        if name == "auto":
            return cls._by_kind(x)
        low, high = (np.nan_to_num(f.reduce(x).astype(np.float64)) for f in (np.fmin, np.fmax))
        varies = high - low > 1 / LARGEST_VALUE
        if name == "range":
            offset, spread, bounds = low, high - low, [0.0, 1.0]
        else:
            counts = np.maximum(1, len(x) - np.isnan(x).sum(axis=0))
            offset = np.nansum(x, axis=0, dtype=np.float64) / counts
            squares = sum(np.nansum(np.square(x[rows] - offset), axis=0) for rows in _blocks(x))
            spread, bounds = np.sqrt(squares / counts), [-_DEVIATIONS, _DEVIATIONS]
        return cls(offset, varies / np.where(varies, spread, 1), np.array(bounds))

    @classmethod
    def _by_kind(cls, x: Floats) -> "Scaling":
        """Flags become 0 and 1, pixels share one scale from 0 to 1, and the rest are robust."""
        profiles = np.reshape([_profile(values) for values in sorted_columns(x)], (-1, 5))
        levels, low, high, median, spread = profiles.T
        robust = levels > 2
        offset, spread = np.where(robust, [median, spread], [low, high - low])
        if ends := _shared_ends(low[robust], high[robust]):
            start, end = ends
            inside = (low >= start) & (high <= end)
            # A pixel that is seldom lit can lie far from its background, which is still no code.
            starts = (low == start) | (np.fmin.reduce(x) == start)
            pixels = robust & inside & (starts | (high - low > (end - start) / 4))
            offset[pixels], spread[pixels], robust[pixels] = start, end - start, False
        varies = spread > 1 / LARGEST_VALUE
        factor = varies / np.where(varies, spread, 1)
        return cls(offset, factor, np.array([0.0, 1.0]), robust if robust.any() else None)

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
            if self.offset.any() or self.robust is not None:
                return self(x.toarray())
            values = np.clip(x.data * self.factor[x.indices], *self.bounds).astype(np.float32)
            return type(x)((values, x.indices, x.indptr), x.shape)
        scaled = np.empty(x.shape, np.float32)
        for rows in _blocks(x):
            z = (x[rows] - self.offset) * self.factor
            clipped = np.clip(z, *self.bounds)
            if self.robust is not None:
                clipped = np.where(self.robust, z / np.hypot(1, z / _SOFT_LIMIT), clipped)
            scaled[rows] = clipped
        return scaled


def _profile(values: Floats) -> tuple[int, float, float, float, float]:
    """A sorted column's count of different values (at most 3), its ends, median and spread."""
    if not len(values):
        return 0, 0, 0, 0, 0
    low, high = values[0], values[-1]
    inner = values[values.searchsorted(low, "right") : values.searchsorted(high)]
    if not len(inner):
        return 1 + (low < high), low, high, low, high - low
    # An end that lies far from all other values is not the column's own, but a code or a slip.
    if inner[0] - low > high - inner[0]:
        low = inner[0]
    elif high - inner[-1] > inner[-1] - low:
        high = inner[-1]
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    # Where most rows have one value, the usual distance of the others from it sets the scale.
    spread = (upper - lower) / _NORMAL_IQR or np.median(np.abs(values[values != median] - median))
    return 3, low, high, median, spread


def _shared_ends(low: Floats, high: Floats) -> tuple[float, float] | None:
    """The ends that most of many columns have in common, as pixels and ratings do."""
    if len(low) < _FEWEST_PIXELS:
        return None
    if len(low) >= _FEWEST_SHARES and low.min() >= 0 and high.max() <= 1:
        return low.min(), high.max()
    start, end = np.median(low), np.median(high)
    alike = (low == start) & (np.abs(high - end) <= 0.02 * (end - start))
    return (start, high[alike].max()) if alike.mean() > 0.5 else None


def _blocks(x: Floats) -> list[slice]:
    size = max(1, _BLOCK_CELLS // max(1, x.shape[1]))
    return [slice(start, start + size) for start in range(0, len(x), size)]
