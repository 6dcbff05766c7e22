"""Compiled loops for batch normalisation.

They take C-contiguous float32 or float64 matrices, with a row for each row of the batch.
"""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.row_kernels import _ONE, _ZERO, _compiled

LEAST_VARIANCE = np.float32(1e-5)


@_compiled()
def normalise(values: Floats) -> Floats:
    """Gives each column a mean of 0 and a variance of 1, in place. Returns the factors it used."""
    rows, columns = values.shape
    means, factors = np.zeros(columns, values.dtype), np.zeros(columns, values.dtype)
    share = values.dtype.type(1 / rows)
    for i in range(rows):
        for k in range(columns):
            means[k] += share * values[i, k]
    for i in range(rows):
        for k in range(columns):
            factors[k] += (values[i, k] - means[k]) * (values[i, k] - means[k])
    for k in range(columns):
        factors[k] = _ONE / np.sqrt(share * factors[k] + LEAST_VARIANCE)
    for i in range(rows):
        for k in range(columns):
            values[i, k] = (values[i, k] - means[k]) * factors[k]
    return factors


@_compiled()
def normalise_backward(error: Floats, normal: Floats, factors: Floats) -> Floats:
    """Carries `error` back through `normalise`, in place."""
    rows, columns = error.shape
    means, along = np.zeros(columns, error.dtype), np.zeros(columns, error.dtype)
    share = error.dtype.type(1 / rows)
    for i in range(rows):
        for k in range(columns):
            means[k] += error[i, k]
            along[k] += error[i, k] * normal[i, k]
    for i in range(rows):
        for k in range(columns):
            error[i, k] = factors[k] * (error[i, k] - share * (means[k] + along[k] * normal[i, k]))
    return error


@_compiled()
def rectified(values: Floats, bias: Floats) -> Floats:
    """max(0, `values` + `bias`). NaN stays NaN."""
    out = np.empty_like(values)
    for i in range(len(values)):
        for k in range(len(bias)):
            value = values[i, k] + bias[k]
            out[i, k] = _ZERO if value < _ZERO else value
    return out
