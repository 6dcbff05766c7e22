"""The bridge, ½ε‖P − W‖² (Section 2.4), which draws the two networks' weights together.

At the paper's ε one step moves W by less than float32 can hold. So the pull is summed over up to
100 steps and applied at once, which also spreads the cost of making P orthonormal again.
"""

import numpy as np
from scipy.linalg import svd

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.nn.network import require_finite

_LARGEST_SUMMED_PULL = 1e-4
_LONGEST_WAIT = 100


def polar_factor(matrix: Floats) -> Floats:
    """Eq. 13: all singular values set to 1. For K > D that gives PᵀP = I."""
    left, _, right = svd(matrix.astype(np.float64), full_matrices=False)
    return left @ right


def orthonormalise(projection: Floats) -> None:
    """`polar_factor` in place, by Newton–Schulz steps while the matrix is close to it."""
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
    """Moves `weights` and `projection` in place. `pull` is ηε, the share of the gap a step."""

    def __init__(self, weights: Floats, projection: Floats, pull: float) -> None:
        self.weights, self.projection, self.pull = weights, projection, pull
        self.period = self.period_for(pull)
        self.owed_steps = 0
        self.shift = np.zeros(weights.shape, np.float32)  # the sum of the pulls on W

    @staticmethod
    def period_for(pull: float) -> int:
        wait = _LARGEST_SUMMED_PULL / pull if pull else _LONGEST_WAIT
        return int(np.clip(wait, 1, _LONGEST_WAIT))

    def step(self) -> None:
        self.owed_steps += 1
        if self.owed_steps == self.period:
            self.settle()

    def settle(self) -> None:
        """Apply the pull of the steps since the last time. This clears P's rounding drift too."""
        if not self.owed_steps:
            return
        change = self.projection - self.weights
        change *= self.pull * self.owed_steps
        self.projection -= change
        self.weights += change
        self.shift += change
        orthonormalise(self.projection)
        self.owed_steps = 0
