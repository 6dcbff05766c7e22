"""The model of the text or pictures: ridge regression on the teacher's guesses for every row.

It reads a row's embedding, its nearness to some landmarks and its terms, and needs no other row.
"""

from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.terms import terms_of
from sugar_cli.methods.committee.groups import LEAST_ROWS
from sugar_cli.methods.views.calibration import Softmax
from sugar_cli.methods.views.geometry import Geometry, bumps, directions

_STEPS = 12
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
        (linear, curved, terms), intercept = ridge(parts, targets, weights, penalty)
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
    """Each class also gets its ten likeliest rows, by half, so that its weights are no one row."""
    count = min(LEAST_ROWS, len(scores))
    best = np.argpartition(-(targets + 1e-3 * scores), count - 1, axis=0)[:count]
    cells = best, np.arange(scores.shape[1])
    targets[cells] = np.maximum(targets[cells], _LEAST_TARGET)
    return targets


def ridge(
    parts: tuple[Rows, ...], targets: Floats, weights: Floats, penalty: float
) -> tuple[list[Floats], Floats]:
    """The W and b that about minimise Σᵢ wᵢ‖xᵢW + b − tᵢ‖² + penalty·‖W‖², by conjugate gradients.

    The columns of x are those of the `parts`, and W is split as they are.
    """
    ends, shares = np.cumsum([part.shape[1] for part in parts[:-1]]), weights / weights.sum()

    def forward(w: Floats) -> Floats:
        return np.sum([x @ own for x, own in zip(parts, np.split(w, ends), strict=True)], axis=0)

    def backward(t: Floats) -> Floats:
        t = weights[:, None] * (t - shares @ t)
        return np.vstack([x.T @ t for x in parts])

    direction = residual = backward(targets)
    solution, size = np.zeros_like(residual), np.einsum("ij,ij->j", residual, residual)
    for _ in range(_STEPS):
        image = backward(forward(direction)) + penalty * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        solution += step * direction
        residual, before = residual - step * image, size
        size = np.einsum("ij,ij->j", residual, residual)
        direction = residual + size / (before + 1e-20) * direction
    return np.split(solution, ends), shares @ (targets - forward(solution))
