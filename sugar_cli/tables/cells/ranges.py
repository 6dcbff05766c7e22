"""The usual range of a column of numbers, and finding new columns that lie far outside it."""

import math
from collections.abc import Sequence

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.tables.values import UsualRange

_FEWEST_AVERAGED = 10  # so that no row can be told from a mean
_SAMPLE = 2000
_SEVERAL = 5  # fewer new values may be odd by chance, so they must be odder
_TIMES = 10


def usual_range(values: Floats) -> UsualRange | None:
    """The means of the lowest and the highest values, rounded outwards to two digits.

    Zeros are set aside, since they may be nearly all.
    """
    values = values[:: 1 + len(values) // (10 * _SAMPLE)]
    others = np.sort(values[np.abs(values) > 1e-300])
    if len(others) < 2 * _FEWEST_AVERAGED:
        return None
    tail = max(_FEWEST_AVERAGED, len(others) // 50)
    low, high = -_above(-others[:tail]), _above(others[-tail:])
    if (values == 0).any():
        low, high = min(low, 0.0), max(high, 0.0)
    return UsualRange(low, high, -_above(-np.sort(np.abs(others))[: max(tail, len(others) // 5)]))


def _above(values: Floats) -> float:
    """The next number of two digits above their mean that is not their maximum."""
    mean = values.mean()
    exponent = math.floor(math.log10(abs(mean) or np.abs(values).max())) - 1
    digits = math.floor(round(mean / 10.0 ** max(exponent, -300), 6))
    first, second = (float(f"{digits + step}e{exponent}") for step in (1, 2))
    return second if first == values.max() else first


class Strays:
    """Counts, over blocks of rows, the values that lie far from their columns' usual ranges."""

    def __init__(self, ranges: Sequence[UsualRange]) -> None:
        self._low, self._high, self._small = (
            np.array([getattr(usual, name) for usual in ranges])
            for name in ("low", "high", "small")
        )
        self._counts = np.zeros((3, len(ranges)))

    def add(self, x: Floats, columns: list[int]) -> None:
        step = 1 + len(x) // _SAMPLE
        x, low, high = x[::step, columns], self._low, self._high
        spans = np.maximum(low - x, x - high) / (high - low)  # how far outside
        # In a larger unit, values shrink towards 0, which may be less than one span away.
        shrunk = ((low > 0) & (x < low / _TIMES)) | ((high < 0) & (x > high / _TIMES))
        tiny = (x != 0) & (np.abs(x) < self._small / _TIMES)
        far = (spans > 1) | shrunk | tiny
        very_far = (spans > _TIMES) | (shrunk & tiny)
        telling = far | (np.abs(x) > 0)
        self._counts += step * np.array([cells.sum(axis=0) for cells in (telling, far, very_far)])

    @property
    def columns(self) -> Booleans:
        """The columns in which most values so far are strays."""
        telling, far, very_far = self._counts
        return np.where(far >= _SEVERAL, far, very_far) > telling / 2


def is_far(values: Floats, usual: UsualRange) -> bool:
    strays = Strays([usual])
    strays.add(values[:, None], [0])
    return bool(strays.columns[0])
