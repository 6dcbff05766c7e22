"""A prior on the first layer: each unit prefers a receptive field of correlated inputs.

The fields come from correlations, never from the order of the columns (as in Coates and Ng, 2011).
Weights outside a unit's field start at zero and have an L1 penalty, but they are still trained.
"""

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.methods.compute.row_kernels import soft_threshold

_SAMPLE_ROWS = 5000
_PENALTY = 0.3  # in units of an Adam step, so a weight with a steady gradient can grow


def correlated_fields(x: Floats, units: int, size: int, random: np.random.Generator) -> Booleans:
    """A mask of units × inputs, with each unit's field.

    A field is the `size` inputs most correlated with one input, which is sampled in proportion to
    its standard deviation.
    """
    sample = x[random.permutation(len(x))[:_SAMPLE_ROWS]]
    sample = sample - sample.mean(axis=0)
    spread = sample.std(axis=0, dtype=np.float64) + 1e-12
    # A column that hardly ever varies correlates with others by chance.
    sample /= (spread + 0.05 * spread.max()).astype(sample.dtype)
    anchors = random.choice(len(spread), units, p=spread / spread.sum())
    closeness = np.abs(sample[:, anchors].T @ sample)
    return closeness >= np.sort(closeness, axis=1)[:, [-size]]


class FieldPenalty:
    def __init__(self, weights: Floats, fields: Booleans) -> None:
        """Zeroes the initial `weights` outside the fields, and scales up those inside."""
        self.weights, self.outside = weights, ~fields
        weights *= fields / np.sqrt(fields.mean(axis=1, keepdims=True))

    def step(self, rate: float) -> None:
        """The proximal step of L1, which shrinks weights towards zero but not past it."""
        soft_threshold(self.weights, self.outside, _PENALTY * rate)
