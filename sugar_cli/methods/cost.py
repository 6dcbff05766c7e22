"""Estimates of running time, for planning a run. They are given for a reference CPU core."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

_MULTIPLY_ADDS_A_SECOND = 45e9  # the reference core's speed in a float32 matrix product
_SECONDS_FOR_THREE_CALLS = 1.6e-6  # its time for three NumPy calls on a short array
_SECONDS_AROUND_A_PRODUCT = 12e-6  # overhead of the calls and element-wise work around a product
_SECONDS_AROUND_A_STEP = 2.5e-4


def steps(rows: int, batch_size: int) -> int:
    return max(1, -(-rows // batch_size))


def weight_count(widths: Sequence[int]) -> int:
    return sum(inputs * units for inputs, units in pairwise(widths))


def product_seconds(multiply_adds: float) -> float:
    return multiply_adds / _MULTIPLY_ADDS_A_SECOND


def step_seconds(weights: int, batch_size: int, products: int) -> float:
    # With fewer than five rows, reading the weights takes longer than the arithmetic.
    return products * (product_seconds(weights * max(5, batch_size)) + _SECONDS_AROUND_A_PRODUCT)


def relu_step_seconds(weights: int, batch_size: int, products: int) -> float:
    """A step of sugar-plus. Its products skip zeros, so they count for less."""
    adam = 25 * weights
    return product_seconds(products * weights * batch_size * 0.6 + adam) + _SECONDS_AROUND_A_STEP


@cache
def slowdown() -> float:
    """This machine's time divided by the reference core's. Measuring it takes about 30 ms.

    Training is partly large products and partly small calls, and processors differ in each.
    """
    size, calls = 256, 100
    square, short = np.ones((size, size), np.float32), np.ones(64, np.float32)
    with threadpool_limits(1):
        product = min(repeat(lambda: square @ square, number=1, repeat=40))
    small = min(repeat(lambda: (short * short + short).sum(), number=calls, repeat=80)) / calls
    return (product / product_seconds(size**3) + small / _SECONDS_FOR_THREE_CALLS) / 2
