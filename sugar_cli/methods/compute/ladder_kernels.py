"""Compiled loops for batch normalisation and for the gates of a Ladder network's decoder.

They take C-contiguous float32 or float64 matrices, with a row for each row of the batch.
"""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.row_kernels import _ONE, _ZERO, _compiled, _exp

LEAST_VARIANCE = np.float32(1e-5)
_STEEPEST = np.float32(20)  # beyond this a sigmoid is flat, and its slope would become denormal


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


@_compiled()
def gate(u: Floats, a: Floats) -> tuple[Floats, Floats]:
    """a₀·s + a₁·u + a₂ and s = sigmoid(a₃·u + a₄), where each aᵢ has a number for each column."""
    out, sigmoids = np.empty_like(u), np.empty_like(u)
    for i in range(len(u)):
        for k in range(u.shape[1]):
            score = min(max(a[3, k] * u[i, k] + a[4, k], -_STEEPEST), _STEEPEST)
            sigmoids[i, k] = _ONE / (_ONE + _exp(-score))
        for k in range(u.shape[1]):
            out[i, k] = a[0, k] * sigmoids[i, k] + a[1, k] * u[i, k] + a[2, k]
    return out, sigmoids


@_compiled()
def gate_backward(error: Floats, u: Floats, sigmoids: Floats, a: Floats) -> Floats:
    """Carries `error` back through `gate`, in place. Returns the gradient for `a`."""
    columns = u.shape[1]
    slopes, inner = np.zeros_like(a), np.empty(columns, u.dtype)
    for i in range(len(u)):
        # Loops that write to few arrays are the ones that vectorise.
        for k in range(columns):
            inner[k] = error[i, k] * a[0, k] * sigmoids[i, k] * (_ONE - sigmoids[i, k])
        for k in range(columns):
            slopes[0, k] += error[i, k] * sigmoids[i, k]
        for k in range(columns):
            slopes[1, k] += error[i, k] * u[i, k]
            slopes[2, k] += error[i, k]
        for k in range(columns):
            slopes[3, k] += inner[k] * u[i, k]
            slopes[4, k] += inner[k]
        for k in range(columns):
            error[i, k] = error[i, k] * a[1, k] + inner[k] * a[3, k]
    return slopes
