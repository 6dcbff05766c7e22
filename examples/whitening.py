import numpy as np


class PairWhitening:
    """Shrinks the directions in which similar rows differ."""

    def __init__(self, ridge=1.0):
        self.ridge = ridge

    def fit(self, x, pairs):
        first, second, _ = pairs[pairs[:, 2] == 1].T
        variances, axes = np.linalg.eigh(np.cov(x[first] - x[second], rowvar=False))
        self.projection = axes / np.sqrt(variances + self.ridge)

    def transform(self, x):
        return x @ self.projection
