"""The bridge, ½ε‖P − W‖² (Section 2.4), which pulls the two networks' weights together.

At the paper's ε, one step changes W by less than float32 can represent. So the updates of up to 100
steps are summed and applied at once. This also spreads the cost of making P orthonormal again.
"""

import numpy as np
from scipy.linalg import svd

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.nn.network import require_finite

_LARGEST_SUMMED_PULL = 1e-4
_LONGEST_WAIT = 100


def polar_factor(matrix: Floats) -> Floats:
    """Eq. 13: the matrix with its singular values set to 1. For K > D that gives PᵀP = I."""
    left, _, right = svd(matrix.astype(np.float64), full_matrices=False)
    return left @ right


def orthonormalise(projection: Floats) -> None:
    """Computes `polar_factor` in place, by Newton–Schulz steps if the matrix is close to it."""
    wide = projection if len(projection) <= projection.shape[1] else projection.T
    defect = np.inf
    while defect > 0.01:  # each step squares the defect, so the last leaves under 1e-4
        excess = wide @ wide.T
        excess.flat[:: len(excess) + 1] -= 1
        defect = float(np.linalg.norm(excess))
        if not defect < 1:
            require_finite("The bridge", projection)
            projection[:] = polar_factor(projection)
            return
        excess *= 0.5
        projection -= excess @ projection if wide is projection else projection @ excess


class Bridge:
    """Updates W and P in place. `pull` is ηε, the fraction of their gap that each step closes."""

    def __init__(
        self, weights: Floats, projection: Floats, pull: float, orthonormal: bool = True
    ) -> None:
        self.weights, self.projection, self.pull = weights, projection, pull
        self.orthonormal = orthonormal
        self.period = self.period_for(pull)
        self.pending_steps = 0
        self.shift = np.zeros(weights.shape, np.float32)  # the bridge's total change to W

    @staticmethod
    def period_for(pull: float) -> int:
        wait = _LARGEST_SUMMED_PULL / pull if pull else _LONGEST_WAIT
        return int(np.clip(wait, 1, _LONGEST_WAIT))

    def step(self) -> None:
        self.pending_steps += 1
        if self.pending_steps == self.period:
            self.flush()

    def flush(self) -> None:
        """Apply the pending steps' updates. This also removes the rounding drift from P."""
        if not self.pending_steps:
            return
        change = self.projection - self.weights
        change *= self.pull * self.pending_steps
        self.projection -= change
        self.weights += change
        self.shift += change
        if self.orthonormal:
            orthonormalise(self.projection)
        self.pending_steps = 0
