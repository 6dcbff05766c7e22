"""Products of a small batch (m rows) with a weight matrix (K × D), all in float32."""

from functools import cache
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats

_NO_PENALTY = np.empty((0, 1), np.float32)


@cache
def _kernels() -> ModuleType:
    # Loading numba takes a second, which a run with nothing left to train should not pay.
    from sugar_cli.methods.compute import kernels

    return kernels


def working_copy(weights: Floats) -> Floats:
    """A copy of `weights` in the layout that the functions below need."""
    copy = _kernels().aligned_zeros(*weights.shape)[:, : weights.shape[1]]
    copy[:] = weights
    return copy


def project(batch: Floats, weights: Floats) -> Floats:
    """X Wᵀ, from m × D to m × K."""
    return _kernels().project(batch, weights)


def combine(codes: Floats, weights: Floats) -> Floats:
    """Z W, from m × K to m × D."""
    return _kernels().combine(codes, weights)


def update(
    weights: Floats, codes: Floats, batch: Floats, decay: float | Floats = 0.0, l1: float = 0.0
) -> None:
    """W += ZᵀX − decay·W − l1·W/√(W² + ϖ), in one pass. `decay` is a number, or one a row of W."""
    decays = _NO_PENALTY
    if isinstance(decay, np.ndarray) or decay or l1:
        decays = np.empty((len(weights), 1), np.float32)
        decays[:, 0] = decay
    _kernels().update(weights, codes, batch, decays, l1)
