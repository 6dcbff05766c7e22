"""Compiled loops over tables of distances.

None may reorder or fuse its arithmetic: each gives the very numbers of the NumPy that it replaces.
"""

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE


@njit(cache=CAN_CACHE, nogil=True)
def smallest(table: Floats, count: int, group_size: int) -> tuple[Integers, Floats]:
    """The columns and values of each row's `count` smallest, smallest first.

    The width must be a multiple of `group_size`. The k smallest values must lie in the k groups
    with the smallest minima. Where a row has too few finite values, the rest are infinite.
    """
    width = table.shape[1] // group_size
    columns = np.zeros((len(table), count), np.int64)
    values = np.full((len(table), count), np.inf, table.dtype)
    minima, spare = np.empty(width, table.dtype), np.empty(width, table.dtype)
    least, groups = np.empty(count, table.dtype), np.zeros(count, np.int64)
    for i in range(len(table)):
        row, found, best = table[i], columns[i], values[i]
        minima.fill(np.inf)
        for member in range(group_size):
            part = row[member * width :]
            for group in range(width):
                spare[group] = min(minima[group], part[group])
            minima, spare = spare, minima  # in place, it compiles to a masked store, which is slow
        least.fill(np.inf)
        size = 0
        for group in range(width):
            if minima[group] < least[-1]:
                size = _insert(least, groups, size, minima[group], group)
        searched, size, bound = groups[:size], 0, least[-1]
        for group in searched:
            for member in range(group_size):
                column = member * width + group
                if row[column] <= bound and row[column] < best[-1]:
                    size = _insert(best, found, size, row[column], column)
    return columns, values


@njit(inline="always")
def _insert(values: Floats, names: Integers, size: int, value: float, name: int) -> int:
    """Put a value among the first `size`, which are sorted, and return their new number."""
    place = min(size, len(values) - 1)
    while place and values[place - 1] > value:
        values[place], names[place] = values[place - 1], names[place - 1]
        place -= 1
    values[place], names[place] = value, name
    return min(size + 1, len(values))


@njit(cache=CAN_CACHE, nogil=True)
def rounded_distances(products: Floats, down: Floats, across: Floats, width: int) -> Floats:
    """max(0, products + across + down) in float32, padded with infinity to `width` columns."""
    table = np.empty((len(products), width), np.float32)
    for i in range(len(products)):
        row, source, own = table[i], products[i], down[i]
        for j in range(len(source)):
            distance = source[j] + across[j] + own
            row[j] = 0 if distance < 0 else distance
        row[len(source) :] = np.inf
    return table
