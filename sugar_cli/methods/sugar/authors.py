"""The auxiliary network of the authors' program, which departs from their paper.

P starts as a random draw of its own, and is never made orthonormal. For m rows X, not centred,
and S = +1 for a pair of one class (a row with itself too) and −1 otherwise, a step ascends

    tr(P Xᵀ S X Pᵀ) / (2m² ‖P‖²).

After the first step of each epoch, P is replaced by (PPᵀ)⁻¹P: Eq. 13 without its square root.
"""

import numpy as np
from scipy.linalg import pinv

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.products import combine, project, update

_SMALLEST_SINGULAR_VALUE = 1e-4  # the program sets smaller ones to zero instead of inverting them


def authors_step(projection: Floats, x: Floats, omega: Floats, weight: float) -> None:
    """One ascent step of length `weight`, in place. Only the signs of `omega` are read."""
    signs = (np.sign(omega) + np.identity(len(x))).astype(np.float32)
    codes = project(x, projection)
    pulled = combine(signs, codes)
    squared_norm = float(np.vecdot(projection, projection).sum())
    scale = weight / (len(x) ** 2 * squared_norm)
    shrink = scale * float(np.vdot(codes, pulled)) / squared_norm
    update(projection, scale * pulled, x, shrink)


def invert_singular_values(projection: Floats) -> None:
    projection[:] = pinv(projection.astype(np.float64), atol=_SMALLEST_SINGULAR_VALUE, rtol=0).T
