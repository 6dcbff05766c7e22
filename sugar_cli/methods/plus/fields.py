"""A prior on the first layer: each unit favours a field of inputs that vary together.

The fields come from correlations, never from the order of the columns (as in Coates and Ng,
2011). Weights outside a unit's field start at zero and bear an L1 penalty, but they still train.
"""

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats

_SAMPLE_ROWS = 5000
_PENALTY = 0.3  # in steps of Adam: a weight escapes if its gradient keeps its sign


def correlated_fields(x: Floats, units: int, size: int, random: np.random.Generator) -> Booleans:
    """units × inputs: the `size` inputs most correlated with one drawn for its spread."""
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
        """Moves the variance of the initial `weights` into the fields."""
        self.weights, self.reach = weights, _PENALTY * (~fields).astype(weights.dtype)
        weights *= fields / np.sqrt(fields.mean(axis=1, keepdims=True))

    def step(self, rate: float) -> None:
        """The proximal step of L1: towards zero, and no further."""
        reach = rate * self.reach
        self.weights -= np.maximum(np.minimum(self.weights, reach), -reach)
