"""Compiled products of a batch of sparse rows with a weight matrix.

`starts`, `columns` and `values` are a matrix in CSR form, and `rows` selects the batch from it.
`weights` is D × K, so that the weights of one feature are contiguous. Only the weights of
nonzero features are read.
"""

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE


@njit(cache=CAN_CACHE, fastmath=True)
def project(
    starts: Integers, columns: Integers, values: Floats, rows: Integers, weights: Floats
) -> Floats:
    out = np.zeros((len(rows), weights.shape[1]), np.float32)
    for i, row in enumerate(rows):
        total = out[i]
        for place in range(starts[row], starts[row + 1]):
            value, source = values[place], weights[columns[place]]
            for k in range(len(total)):
                total[k] += value * source[k]
    return out


@njit(cache=CAN_CACHE, fastmath=True)
def update(
    starts: Integers,
    columns: Integers,
    values: Floats,
    rows: Integers,
    weights: Floats,
    errors: Floats,
) -> None:
    for i, row in enumerate(rows):
        error = errors[i]
        if not error.any():  # a row beyond the margin of the hinge loss has no error
            continue
        for place in range(starts[row], starts[row + 1]):
            value, target = values[place], weights[columns[place]]
            for k in range(len(error)):
                target[k] += value * error[k]
