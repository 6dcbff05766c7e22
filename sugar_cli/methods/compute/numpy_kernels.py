"""`kernels.py` and `activation_kernels.py` in NumPy, for machines that cannot compile them.

The maths is the same, so results differ only by rounding. Small batches are slower.
"""

import numpy as np

from sugar_cli.core.arrays import Floats

# Both are compiled into kernels.py: after changing one, delete numba's cache in `__pycache__`.
L1_SMOOTHING = 1e-8  # ϖ of Eq. 12
# Adding and subtracting this rounds a change below 1e-17 to zero. A decaying weight then stops
# before it becomes a denormal number, with which processors compute very slowly.
ROUNDING_OFFSET = 1e-10


def aligned_zeros(rows: int, columns: int) -> Floats:
    return np.zeros((rows, columns), np.float32)


def project(batch: Floats, weights: Floats) -> Floats:
    return batch @ weights.T


def combine(codes: Floats, weights: Floats) -> Floats:
    return codes @ weights


def update(weights: Floats, codes: Floats, batch: Floats, decay: Floats, l1: float) -> None:
    """`decay` has one row for each row of `weights`, or no rows if there is no penalty."""
    change = codes.T @ batch
    if len(decay):
        shrinkage = decay + l1 / np.sqrt(weights**2 + L1_SMOOTHING) if l1 else decay
        change -= shrinkage * weights
        change += ROUNDING_OFFSET
        change -= ROUNDING_OFFSET
    weights += change


def activate(values: Floats, bias: Floats, logistic: bool) -> None:
    scale = 0.5 if logistic else 1
    values[:] = scale * np.tanh(scale * (values + bias)) + (1 - scale)


def activate_backward(error: Floats, codes: Floats, bias: Floats, logistic: bool) -> None:
    error *= (codes if logistic else 1) - codes * codes
    bias += error.sum(axis=0)
