"""Compiled loops that each replace several passes of NumPy over the rows of a batch.

They take C-contiguous float32 or float64 arrays. Constants are float32, so as not to widen the
arithmetic.
"""

from functools import partial

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE

# Sums may be reordered, so that they vectorise. NaN and infinity must still spread, to be noticed.
_compiled = partial(
    njit, cache=CAN_CACHE, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}
)
_ZERO, _ONE = np.float32(0), np.float32(1)
_LOWEST_SCORE = np.float32(-30)  # lower ones lead to denormal numbers, which are slow
_LEAST_MOMENT = np.float32(1e-25)
_FLOOR = np.float32(1e-6)
_TAYLOR = tuple(np.float32(1 / np.prod(np.arange(1.0, n + 1))) for n in range(8, -1, -1))
_ARTANH = tuple(np.float32(2 / n) for n in (7, 5, 3, 1))
_LOG_TWO, _ROOT_HALF_BITS = np.float32(np.log(2)), np.float32(0.5**0.5).view(np.int32)


@_compiled(inline="always")
def _exp(x: np.floating) -> np.floating:
    """eˣ for |x| ≤ 30, to five digits, as (e^(x/32))³². Unlike the library's, it vectorises."""
    y = x * np.float32(1 / 32)
    a, b, c, d, e, f, g, h, i = _TAYLOR
    power = (((((((a * y + b) * y + c) * y + d) * y + e) * y + f) * y + g) * y + h) * y + i
    for _ in range(5):
        power *= power
    return power


@_compiled(inline="always")
def _log(x: np.float32) -> np.float32:
    """log x for a positive x. With x = 2ⁿm and m near 1, log m = 2 artanh((m − 1)/(m + 1))."""
    bits = np.float32(x).view(np.int32)
    twos = np.int32(bits - _ROOT_HALF_BITS) >> 23
    m = np.int32(bits - (twos << 23)).view(np.float32)
    z = (m - _ONE) / (m + _ONE)
    a, b, c, d = _ARTANH
    return np.float32(np.int32(twos)) * _LOG_TWO + z * (((a * z * z + b) * z * z + c) * z * z + d)


@_compiled()
def powers(x: Floats, exponent: float) -> tuple[Floats, Floats]:
    """`plus.network.raised` for float32, to five digits."""
    out, logs = np.empty_like(x), np.empty_like(x)
    flat, flat_out, flat_logs = x.reshape(-1), out.reshape(-1), logs.reshape(-1)
    for place in range(len(flat)):
        log = np.float32(exponent) * _log(max(flat[place], _FLOOR))
        flat_logs[place] = max(log, _LOWEST_SCORE)
    for place in range(len(flat)):
        flat_out[place] = _exp(flat_logs[place])
    return out, logs


@_compiled()
def cross_entropy_gradient(scores: Floats, targets: Floats, scale: float) -> Floats:
    """scale·(softmax(scores) − targets), in place of `scores`."""
    rows, classes = scores.shape
    for i in range(rows):
        highest = scores[i, 0]
        for c in range(classes):
            highest = max(highest, scores[i, c])
        for c in range(classes):
            scores[i, c] -= highest
    flat = scores.reshape(-1)
    for place in range(len(flat)):
        flat[place] = _exp(_LOWEST_SCORE if flat[place] < _LOWEST_SCORE else flat[place])
    for i in range(rows):
        total = _ZERO
        for c in range(classes):
            total += scores[i, c]
        share = _ONE / total
        for c in range(classes):
            scores[i, c] = np.float32(scale) * (scores[i, c] * share - targets[i, c])
    return scores


@_compiled()
def column_sums(matrix: Floats) -> Floats:
    sums = np.zeros(matrix.shape[1], matrix.dtype)
    for i in range(len(matrix)):
        for k in range(len(sums)):
            sums[k] += matrix[i, k]
    return sums


@_compiled(inline="always")
def _row_dot(first: Floats, second: Floats, i: int) -> np.floating:
    total = _ZERO
    for k in range(first.shape[1]):
        total += first[i, k] * second[i, k]
    return total


@_compiled()
def adversarial_step(x: Floats, gradient: Floats, length: float, least: float) -> Floats:
    """Each row, moved by `length` along its `gradient`, or less if that is below `least`."""
    floor = np.float32(least)
    out = np.empty_like(x)
    for i in range(len(x)):
        factor = np.float32(length) / np.sqrt(_row_dot(gradient, gradient, i) + floor * floor)
        for k in range(x.shape[1]):
            out[i, k] = x[i, k] + factor * gradient[i, k]
    return out


@_compiled()
def masked(x: Floats, draws: np.ndarray, limit: int) -> Floats:
    """`x` with zeros where the random bytes `draws` are below `limit`, scaled to keep its mean."""
    out, flat, scale = np.empty_like(x), x.reshape(-1), np.float32(256 / (256 - limit))
    flat_out, least = out.reshape(-1), np.uint8(limit)
    for place in range(len(flat)):
        flat_out[place] = flat[place] * (scale if draws[place] >= least else _ZERO)
    return out


@_compiled()
def resampled(x: Floats, drawn: Integers, sources: np.ndarray, weights: Floats) -> Floats:
    """Each value as a weighted sum of three in its row. Row i uses the table `drawn[i]`."""
    out = np.empty_like(x)
    for i in range(len(x)):
        row, at, by = x[i], sources[drawn[i]], weights[drawn[i]]
        for k in range(len(row)):
            out[i, k] = (
                by[k, 0] * row[at[k, 0]] + by[k, 1] * row[at[k, 1]] + by[k, 2] * row[at[k, 2]]
            )
    return out


@_compiled()
def l2_normalise(codes: Floats) -> tuple[Floats, Floats]:
    """The rows scaled to length 1, and the factors that did it."""
    out, factors = np.empty_like(codes), np.empty(len(codes), codes.dtype)
    for i in range(len(codes)):
        factor = factors[i] = _ONE / np.sqrt(_row_dot(codes, codes, i) + _FLOOR * _FLOOR)
        for k in range(codes.shape[1]):
            out[i, k] = codes[i, k] * factor
    return out, factors


@_compiled()
def l2_normalise_backward(error: Floats, units: Floats, factors: Floats, weight: float) -> Floats:
    """Carries `weight`·`error` back through `l2_normalise`, in place."""
    for i in range(len(error)):
        along, factor = _row_dot(error, units, i), np.float32(weight) * factors[i]
        for k in range(error.shape[1]):
            error[i, k] = factor * (error[i, k] - along * units[i, k])
    return error


@_compiled()
def contrastive_gradient(cosines: Floats, affinity: Floats, temperature: float) -> Floats:
    """G + Gᵀ in place of `cosines`, where G is the contrastive loss's gradient for them.

    Both matrices are symmetric. The scores are bounded, so the softmax needs no shift.
    """
    rows, sharpness = len(cosines), np.float32(1 / temperature)
    pushes, pulls = np.empty(rows, cosines.dtype), np.empty(rows, cosines.dtype)
    for i in range(rows):
        for j in range(rows):
            cosines[i, j] = _exp(cosines[i, j] * sharpness)
        cosines[i, i] = total = similar = _ZERO
        for j in range(rows):
            total += cosines[i, j]
            similar += affinity[i, j] if np.int32(j) != np.int32(i) else _ZERO
        pulls[i] = sharpness / (np.float32(rows) * (similar + _FLOOR))
        pushes[i] = pulls[i] * similar / total if similar else _ZERO
    for i in range(rows):
        push, pull = pushes[i], pulls[i]
        for j in range(rows):
            cosines[i, j] = cosines[i, j] * (push + pushes[j]) - affinity[i, j] * (pull + pulls[j])
        cosines[i, i] = 0
    return cosines


@_compiled()
def adam(values: Floats, moments: Floats, gradient: Floats, numbers: tuple[float, ...]) -> None:
    """One step of `nn.adam.Adam`, which supplies the `numbers`."""
    as_values = values.dtype.type
    mean_memory, square_memory = as_values(numbers[0]), as_values(numbers[1])
    rate, epsilon, kept = as_values(numbers[2]), as_values(numbers[3]), as_values(numbers[4])
    flat, slopes, means, squares = values.reshape(-1), gradient.reshape(-1), moments[0], moments[1]
    for place in range(len(flat)):
        slope = slopes[place]
        mean = mean_memory * means[place] + slope
        square = square_memory * squares[place] + slope * slope
        # The moments of dead units must not become denormal.
        means[place] = _ZERO if abs(mean) < _LEAST_MOMENT else mean
        squares[place] = _ZERO if square < _LEAST_MOMENT else square
        flat[place] = kept * flat[place] - rate * mean / (np.sqrt(square) + epsilon)


@_compiled()
def soft_threshold(weights: Floats, chosen: Booleans, reach: float) -> None:
    """Moves the `chosen` weights towards zero by `reach`, but not past it."""
    flat, flags = weights.reshape(-1), chosen.reshape(-1)
    longest, none = weights.dtype.type(reach), weights.dtype.type(0)
    for place in range(len(flat)):
        weight, limit = flat[place], longest if flags[place] else none
        move = limit if weight > limit else weight
        flat[place] = weight - (-limit if move < -limit else move)
