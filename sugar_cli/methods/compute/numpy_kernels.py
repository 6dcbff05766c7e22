"""`kernels.py` and `activation_kernels.py` in NumPy, for machines that cannot compile them.

The maths is the same, so results differ only by rounding. Small batches are slower.
"""

import numpy as np

from sugar_cli.core.arrays import Floats, Integers

# These are compiled into the loops: after changing one, delete numba's cache in `__pycache__`.
L1_SMOOTHING = 1e-8  # ϖ of Eq. 12
# Adding and subtracting this rounds a change below 1e-17 to zero. A decaying weight then stops
# before it becomes a denormal number, with which processors compute very slowly.
ROUNDING_OFFSET = 1e-10
LOWEST_SCORE = np.float32(-30)  # a softmax of lower ones would lead to denormal numbers
ALL_ROWS = np.empty(0, np.int64)  # with no `chosen` rows, the whole matrix is the batch


def aligned_zeros(rows: int, columns: int) -> Floats:
    return np.zeros((rows, columns), np.float32)


def _rows(batch: Floats, chosen: Integers) -> Floats:
    return batch[chosen] if len(chosen) else batch


def project(batch: Floats, chosen: Integers, weights: Floats) -> Floats:
    return _rows(batch, chosen) @ weights.T


def combine(codes: Floats, weights: Floats) -> Floats:
    return codes @ weights


def update(
    weights: Floats, codes: Floats, batch: Floats, chosen: Integers, decay: Floats, l1: float
) -> None:
    """`decay` has one row for each row of `weights`, or no rows if there is no penalty."""
    change = codes.T @ _rows(batch, chosen)
    if len(decay):
        shrinkage = decay + l1 / np.sqrt(weights**2 + L1_SMOOTHING) if l1 else decay
        change -= shrinkage * weights
        change += ROUNDING_OFFSET
        change -= ROUNDING_OFFSET
    weights += change


def combine_and_update(weights: Floats, codes: Floats, batch: Floats, decay: Floats) -> Floats:
    combined = combine(codes, weights)
    update(weights, codes, batch, ALL_ROWS, decay, 0)
    return combined


def activate(values: Floats, bias: Floats, logistic: bool) -> None:
    scale = 0.5 if logistic else 1
    values[:] = scale * np.tanh(scale * (values + bias)) + (1 - scale)


def activate_backward(error: Floats, codes: Floats, bias: Floats, logistic: bool) -> None:
    error *= (codes if logistic else 1) - codes * codes
    bias += error.sum(axis=0)


def shift_scores(scores: Floats, bias: Floats) -> None:
    scores += bias
    np.maximum(scores - scores.max(axis=1, keepdims=True), LOWEST_SCORE, out=scores)


def softmax_backward(
    odds: Floats, totals: Floats, labels: Integers, bias: Floats, scale: float
) -> None:
    odds /= totals[:, None]
    odds[np.arange(len(labels)), labels] -= 1
    odds *= scale
    bias += odds.sum(axis=0)
