"""A layer's bias and activation, or its softmax, compiled. Call them through `products.py`.

NumPy's tanh can take half as long as the matrix product before it.
"""

from functools import partial

import numpy as np
from numba import njit, types
from numpy.polynomial import Polynomial

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.numpy_kernels import LOWEST_SCORE

_compiled = partial(njit, cache=CAN_CACHE, error_model="numpy", fastmath={"contract"})
_BATCH, _BIAS = types.float32[:, ::1], types.float32[::1]
_LABELS = types.Array(types.int64, 1, "A", readonly=True)
_SATURATED = np.float32(9)  # from here on, tanh is 1 in float32
_ONE, _HALF = np.float32(1), np.float32(0.5)


def _lambert(last: int) -> list[tuple[np.float32, ...]]:
    """p and q in tanh x ≈ x·p(x²)/q(x²) = x/(1 + x²/(3 + x²/(5 + … `last`))), highest first."""
    p, q = Polynomial([1]), Polynomial([last])
    for odd in range(last - 2, 0, -2):
        p, q = q, odd * q + Polynomial([0, 1]) * p
    return [tuple((each.coef[::-1] / q.coef[0]).astype(np.float32)) for each in (p, q)]


_ABOVE, _BELOW = _lambert(29)


@njit(inline="always")
def _clipped(x: np.float32, limit: np.float32) -> np.float32:
    """NaN passes, so that a run that diverges is noticed."""
    x = limit if x > limit else x
    return -limit if x < -limit else x


@njit(inline="always")
def _polynomial(terms: tuple[np.float32, ...], x: np.float32) -> np.float32:
    a, b, c, d, e, f, g, h = terms
    return ((((((a * x + b) * x + c) * x + d) * x + e) * x + f) * x + g) * x + h


@_compiled((_BATCH, _BIAS, types.boolean))
def activate(values: Floats, bias: Floats, logistic: bool) -> None:
    if values.shape[1] != len(bias):
        raise ValueError("shapes do not match")
    scale = _HALF if logistic else _ONE
    for i in range(len(values)):
        for k in range(len(bias)):
            x = _clipped(scale * (values[i, k] + bias[k]), _SATURATED)
            tanh = x * _polynomial(_ABOVE, x * x) / _polynomial(_BELOW, x * x)
            values[i, k] = scale * _clipped(tanh, _ONE) + (_ONE - scale)


@_compiled((_BATCH, _BATCH, _BIAS, types.boolean))
def activate_backward(error: Floats, codes: Floats, bias: Floats, logistic: bool) -> None:
    if error.shape != codes.shape or error.shape[1] != len(bias):
        raise ValueError("shapes do not match")
    change = np.zeros_like(bias)
    for i in range(len(error)):
        for k in range(len(bias)):
            code = codes[i, k]
            error[i, k] *= (code if logistic else _ONE) - code * code
            change[k] += error[i, k]
    for k in range(len(bias)):
        bias[k] += change[k]


@_compiled((_BATCH, _BIAS))
def shift_scores(scores: Floats, bias: Floats) -> None:
    """Adds the bias, and then makes each row's highest score zero."""
    if scores.shape[1] != len(bias):
        raise ValueError("shapes do not match")
    for i in range(len(scores)):
        highest = np.float32(-np.inf)
        for c in range(len(bias)):
            scores[i, c] += bias[c]
            highest = max(highest, scores[i, c])
        for c in range(len(bias)):
            score = scores[i, c] - highest
            scores[i, c] = LOWEST_SCORE if score < LOWEST_SCORE else score


@_compiled((_BATCH, _BIAS, _LABELS, _BIAS, types.float32), fastmath=False)
def softmax_backward(
    odds: Floats, totals: Floats, labels: Integers, bias: Floats, scale: float
) -> None:
    if odds.shape != (len(labels), len(bias)) or len(totals) != len(labels):
        raise ValueError("shapes do not match")
    for c in range(len(bias)):
        change = np.float32(0)
        for i in range(len(odds)):
            odds[i, c] = (odds[i, c] / totals[i] - np.float32(labels[i] == c)) * scale
            change += odds[i, c]
        bias[c] += change
