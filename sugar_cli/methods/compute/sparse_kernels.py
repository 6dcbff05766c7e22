"""A batch of sparse rows times a weight matrix, compiled. Only the weights they meet are read.

`rows` picks from a matrix in CSR form. `weights` is D × K, so that a feature's weights adjoin.
"""

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats, Integers


@njit(cache=True, fastmath=True)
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


@njit(cache=True, fastmath=True)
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
        if not error.any():  # so it is for a row beyond the hinge's margin
            continue
        for place in range(starts[row], starts[row + 1]):
            value, target = values[place], weights[columns[place]]
            for k in range(len(error)):
                target[k] += value * error[k]
