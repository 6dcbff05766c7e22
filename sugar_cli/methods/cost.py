"""Estimates of running time, for planning a run. They are given for a reference CPU core."""

import time
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

_MULTIPLY_ADDS_A_SECOND = 45e9  # the reference core's speed in a float32 matrix product
_SECONDS_AROUND_A_PRODUCT = 12e-6  # overhead of the calls and element-wise work around a product


def steps(rows: int, batch_size: int) -> int:
    return max(1, -(-rows // batch_size))


def weight_count(widths: Sequence[int]) -> int:
    return sum(inputs * units for inputs, units in pairwise(widths))


def product_seconds(multiply_adds: float) -> float:
    return multiply_adds / _MULTIPLY_ADDS_A_SECOND


def step_seconds(weights: int, batch_size: int, products: int) -> float:
    # With fewer than five rows, reading the weights takes longer than the arithmetic.
    return products * (product_seconds(weights * max(5, batch_size)) + _SECONDS_AROUND_A_PRODUCT)


@cache
def slowdown() -> float:
    """This machine's time divided by the reference core's. Measuring it takes about 30 ms."""
    size = 512
    square = np.ones((size, size), np.float32)
    times = []
    with threadpool_limits(1):
        for _ in range(10):
            start = time.perf_counter()
            square @ square
            times.append(time.perf_counter() - start)
    return min(times) / product_seconds(size**3)
