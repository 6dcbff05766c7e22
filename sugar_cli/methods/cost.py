"""Estimates of time, for planning a run. They are stated for a reference core."""

import time
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

_MULTIPLY_ADDS_A_SECOND = 45e9  # what the reference core sustains in a float32 product
_SECONDS_AROUND_A_PRODUCT = 12e-6  # the calls and element-wise work of a training step


def steps(rows: int, batch_size: int) -> int:
    return max(1, -(-rows // batch_size))


def weight_count(widths: Sequence[int]) -> int:
    return sum(inputs * units for inputs, units in pairwise(widths))


def product_seconds(multiply_adds: float) -> float:
    return multiply_adds / _MULTIPLY_ADDS_A_SECOND


def step_seconds(weights: int, batch_size: int, products: int) -> float:
    # Under five rows, reading the weights takes longer than the arithmetic.
    return products * (product_seconds(weights * max(5, batch_size)) + _SECONDS_AROUND_A_PRODUCT)


@cache
def slowdown() -> float:
    """How many times as long as the reference core this machine takes, measured in about 30 ms."""
    size = 512
    square = np.ones((size, size), np.float32)
    times = []
    with threadpool_limits(1):
        for _ in range(10):
            start = time.perf_counter()
            square @ square
            times.append(time.perf_counter() - start)
    return min(times) / product_seconds(size**3)
