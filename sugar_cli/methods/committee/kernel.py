"""Kernel ridge regression of the one-hot labels, in a view of the table.

The kernel is Matérn's of order 3/2: (1 + r)·exp(−r), for rows that are r apart in the view.
"""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.committee.labels import Labels
from sugar_cli.methods.graph.search import squared_distances

MOST_LABELS = 2000  # the time grows with their cube
_TYPICAL_DISTANCE = 1.15  # the view is scaled to give two rows this root-mean-square distance
_RIDGE = 0.03


@dataclass(frozen=True)
class KernelRidge:
    view: Floats  # columns × directions
    points: Floats  # in that view: the labelled rows, or a student's made-up points
    coefficients: Floats  # points × classes
    intercept: Floats

    @classmethod
    def fit(cls, labelled: Floats, labels: Labels, view: Floats) -> "KernelRidge":
        from scipy.linalg import cho_factor, cho_solve

        spread = np.sqrt(2 * (labelled @ view).var(axis=0).sum())
        view = view * (_TYPICAL_DISTANCE / spread if spread > 1e-9 else 0)
        points, intercept = labelled @ view, labels.counts / len(labels)
        gram = matern(points, points)
        gram[np.diag_indices_from(gram)] += _RIDGE / labels.weights
        factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
        return cls(view, points, cho_solve(factor, labels.one_hot - intercept), intercept)

    def __call__(self, x: Floats) -> Floats:
        scores = matern(x @ self.view, self.points) @ self.coefficients + self.intercept
        return nearest_probabilities(scores)


def matern(rows: Floats, others: Floats) -> Floats:
    distances = squared_distances(rows, others)
    np.sqrt(distances, out=distances)
    values = np.negative(distances)
    np.exp(values, out=values)
    distances += 1
    values *= distances
    return values


def nearest_probabilities(scores: Floats) -> Floats:
    """Each row's Euclidean projection on the simplex: it is shifted, and then cut off at zero."""
    falling = -np.sort(-scores, axis=1)
    shifts = (falling.cumsum(axis=1) - 1) / np.arange(1, scores.shape[1] + 1)
    return np.maximum(scores - shifts.max(axis=1, keepdims=True), 0)
