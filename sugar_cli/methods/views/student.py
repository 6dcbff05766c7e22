"""The model of the text or pictures: logistic regression on the teacher's guesses for every row.

It reads a row's embedding, its nearness to some landmarks and its terms, and needs no other row.
"""

from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.terms import terms_of
from sugar_cli.methods.committee.groups import LEAST_ROWS
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.views.calibration import Softmax
from sugar_cli.methods.views.geometry import Geometry, bumps, directions

_STEPS = 20
_LONGEST_STEP = 6.0  # in any logit
_LEAST_TARGET = 0.5


@dataclass(frozen=True)
class Student:
    """Its `weights` are those of the embedding's features and then of the landmarks, by class."""

    columns: Integers
    centre: Floats
    landmarks: Floats
    weights: Floats
    term_weights: Floats
    intercept: Floats

    @classmethod
    def fit(
        cls, geometry: Geometry, targets: Floats, weights: Floats, penalty: float
    ) -> tuple["Student", Floats]:
        """The student of the `targets`, whose rows count `weights` times, and its scores there."""
        near = bumps(geometry.embedding, geometry.landmarks)
        scale = 1 / float(np.sqrt(near.var(axis=0).sum() + 1e-3))
        near *= scale
        parts = geometry.embedding, near, geometry.terms
        (linear, curved, terms), intercept = logistic(parts, targets, weights, penalty)
        scores = geometry.embedding @ linear + near @ curved + geometry.terms @ terms + intercept
        own = np.vstack((linear, scale * curved)), terms, intercept
        return cls(geometry.columns, geometry.centre, geometry.landmarks, *own), scores

    def calibrated(self, by: Softmax) -> "Student":
        """The student whose scores are the logits of `by`."""
        return replace(
            self,
            weights=by.sharpness * self.weights,
            term_weights=by.sharpness * self.term_weights,
            intercept=by.sharpness * self.intercept + by.offsets,
        )

    def __call__(self, x: Floats) -> Floats:
        embedding, terms = directions(x, self.columns, self.centre), terms_of(x)
        dense = np.hstack((embedding, bumps(embedding, self.landmarks)))
        return dense @ self.weights + terms @ self.term_weights + self.intercept


def with_company(targets: Floats, scores: Floats) -> Floats:
    """The targets, in which a small class has a part of each of its ten likeliest rows.

    The part is largest for a class of one row, whose weights would otherwise be that row.
    """
    count = min(LEAST_ROWS, len(scores))
    best = np.argpartition(-(targets + 1e-3 * scores), count - 1, axis=0)[:count]
    cells = best, np.arange(scores.shape[1])
    targets[cells] = np.maximum(targets[cells], _LEAST_TARGET / np.maximum(1, targets.sum(axis=0)))
    return targets / targets.sum(axis=1, keepdims=True)


def logistic(
    parts: tuple[Rows, ...], targets: Floats, weights: Floats, penalty: float
) -> tuple[list[Floats], Floats]:
    """The W that about minimises Σᵢ wᵢ·cross-entropy(tᵢ, softmax(xᵢW + b)) + ½·penalty·‖W‖², and b.

    The columns of x are those of the `parts`, and W is split as they are. b gives the mean row the
    mean target. It takes some steps of conjugate gradients, each as long as Newton's method says.
    """
    ends, shares = np.cumsum([part.shape[1] for part in parts[:-1]]), weights / weights.sum()
    intercept = np.log(shares @ targets)
    logits = np.tile(intercept, (len(targets), 1))
    solution = np.zeros((sum(part.shape[1] for part in parts), targets.shape[1]), targets.dtype)
    direction, before = solution, solution
    for _ in range(_STEPS):
        chances = softmax(logits.copy())
        errors = weights[:, None] * (chances - targets)
        errors -= shares[:, None] * errors.sum(axis=0)
        slope = np.vstack([x.T @ errors for x in parts]) + penalty * solution
        if before.any():  # Polak and Ribière's rule
            direction = direction * max(0, np.vdot(slope, slope - before) / np.vdot(before, before))
        direction, before = direction - slope, slope
        change = sum(x @ own for x, own in zip(parts, np.split(direction, ends), strict=True))
        change -= (mean := shares @ change)
        spread = np.vecdot(chances, change**2) - np.vecdot(chances, change) ** 2
        curvature = weights @ spread + penalty * np.vdot(direction, direction)
        step = -np.vdot(slope, direction) / (curvature + 1e-20)
        step /= max(1, abs(step) * np.abs(change).max() / _LONGEST_STEP)
        solution = solution + step * direction
        logits += step * change
        intercept -= step * mean
    return np.split(solution, ends), intercept
