"""Products of a small batch (m rows) with a weight matrix (K × D), all in float32."""

import os
import warnings
from functools import cache
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute import numpy_kernels

_NO_PENALTY = np.empty((0, 1), np.float32)


@cache
def _kernels() -> ModuleType:
    """The compiled kernels if they work with the installed numba, and otherwise NumPy's."""
    if os.environ.get("SUGAR_NO_SIMD"):
        return numpy_kernels
    try:
        # Loading numba takes a second, which a run with nothing left to train should not pay.
        from sugar_cli.methods.compute import kernels

        for ours, expected in zip(_sample(kernels), _sample(numpy_kernels), strict=True):
            if not np.allclose(ours, expected, rtol=1e-3, atol=1e-3):
                raise ArithmeticError("they give wrong results")
    except MemoryError:
        raise
    except Exception as error:  # a change in numba's internals can raise anything
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        warnings.warn(
            f"sugar's compiled loops cannot be used ({cause}), so it uses NumPy, which is slower.",
            stacklevel=1,
        )
        return numpy_kernels
    return kernels


def _sample(kernels: ModuleType) -> list[Floats]:
    """The result of each product, on fixed matrices that have both whole and partial tiles."""
    random = np.random.default_rng(0)
    shapes = (7, 83), (7, 11), (11, 83), (11, 1)
    batch, codes, weights, decay = (random.random(shape, np.float32) for shape in shapes)
    kernels.update(weights, codes, batch, decay, 0.1)
    return [weights, kernels.project(batch, weights), kernels.combine(codes, weights)]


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
    """W += ZᵀX − decay·W − l1·W/√(W² + ϖ), in place.

    `decay` is either one number, or an array with a number for each row of W.
    """
    decays = _NO_PENALTY
    if isinstance(decay, np.ndarray) or decay or l1:
        decays = np.empty((len(weights), 1), np.float32)
        decays[:, 0] = decay
    _kernels().update(weights, codes, batch, decays, l1)
