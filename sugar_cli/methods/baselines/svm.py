"""One-against-one support vector machines, with an RBF or a polynomial kernel.

scikit-learn solves them from a precomputed kernel, because BLAS is many times faster at computing
it than libsvm is. Only the kernel of one pair of classes is in memory at a time, which with ten
classes is 4% of the whole.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.nn.batches import blocks, map_blocks

MAX_PAIR_ROWS = 20_000  # their kernel takes 3.2 GB


def rbf(x: Floats, y: Floats, gamma: float) -> Floats:
    """exp(−γ‖x − y‖²), for each row of `x` and each row of `y`."""
    out = x @ y.T
    out -= np.vecdot(x, x)[:, None] / 2
    out -= np.vecdot(y, y) / 2
    out *= 2 * gamma
    # The lower limit keeps denormal numbers out of the products that follow.
    return np.exp(np.clip(out, -50, 0, out=out), out=out)


@dataclass(frozen=True)
class OneAgainstOne:
    """Column j of `weights` and `offsets` decides between the two classes `class_pairs[j]`."""

    kernel: Callable[[Floats, Floats], Floats]
    support: Floats
    weights: Floats
    offsets: Floats
    class_pairs: Integers

    def predict(self, x: Floats) -> Integers:
        return map_blocks(self._vote, x)

    def _vote(self, x: Floats) -> Integers:
        scores = self.kernel(x, self.support) @ self.weights + self.offsets
        winners = np.where(scores > 0, self.class_pairs[:, 1], self.class_pairs[:, 0])
        classes = np.arange(self.class_pairs.max() + 1)
        return (winners[:, :, None] == classes).sum(axis=1).argmax(axis=1)


class SupportVectorMachine(Method, Stage):
    """An SVM with the kernel exp(−γ‖x − y‖²), or (1 + γ x·y)^degree scaled to 1 where x = y.

    With `refit`, it is trained again with the validation rows included, before it is tested.
    """

    kind = "svm"
    revision = 1

    kernel: Literal["rbf", "polynomial"] = "rbf"
    c: float = Field(10.0, gt=0, le=1e6)
    gamma: float = Field(0.02, gt=0)
    degree: int = Field(3, ge=1, le=20)
    centre: bool = False  # subtract the mean row first; this affects only the polynomial kernel
    refit: bool = False

    def stages(self) -> tuple[Stage, ...]:
        return (self,)

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, labels = problem.x[problem.supervision.rows], problem.supervision.labels
        valid = problem.valid
        mean = x.mean(axis=0, dtype=np.float64).astype(np.float32) * self.centre
        machine = self.fit(x - mean, labels)
        valid_predictions = machine.predict(valid.x - mean)
        if self.refit and len(valid):
            progress(0.4)
            x, labels = np.concatenate((x, valid.x)), np.concatenate((labels, valid.y))
            machine = self.fit(x - mean, labels)
        return Outcome(
            metrics={"support_vectors": len(machine.support)},
            predict=lambda rows: map_blocks(lambda block: machine.predict(block - mean), rows),
            valid_predictions=valid_predictions,
        )

    def similarities(self, x: Floats, y: Floats) -> Floats:
        if self.kernel == "rbf":
            return rbf(x, y, self.gamma)
        out, x_norms, y_norms = x @ y.T, np.vecdot(x, x)[:, None], np.vecdot(y, y)
        out += 1 / self.gamma
        out /= np.sqrt(x_norms + 1 / self.gamma)
        out /= np.sqrt(y_norms + 1 / self.gamma)
        power = out.copy()
        for _ in range(self.degree - 1):
            power *= out
        return power

    def fit(self, x: Floats, labels: Integers) -> OneAgainstOne:
        class_pairs = np.array(list(combinations(np.unique(labels), 2)))
        if not len(class_pairs):
            raise SugarError("An SVM needs labelled rows of two classes or more.")
        weights = np.zeros((len(x), len(class_pairs)), np.float32)
        offsets = np.zeros(len(class_pairs), np.float32)
        for j, class_pair in enumerate(class_pairs):
            rows = np.flatnonzero(np.isin(labels, class_pair))
            weights[rows, j], offsets[j] = self._solve(x[rows], labels[rows] == class_pair[1])
        used = weights.any(axis=1)
        return OneAgainstOne(self.similarities, x[used], weights[used], offsets, class_pairs)

    def _solve(self, x: Floats, positive: Integers) -> tuple[Floats, float]:
        from sklearn.svm import (
            SVC,
        )  # imported late, as it is slow to load and planning does not need it

        if len(x) > MAX_PAIR_ROWS:
            raise SugarError(
                f"An SVM takes at most {MAX_PAIR_ROWS:,} rows of two classes, not {len(x):,}. "
                "Set `labels` or `train_rows`."
            )
        kernel = np.empty((len(x), len(x)))
        for block in blocks(len(x)):
            kernel[block] = self.similarities(x[block], x)
        if not np.isfinite(kernel.sum()):
            raise DivergedError("The SVM's kernel is not finite: scale the data.")
        solved = SVC(C=self.c, kernel="precomputed", cache_size=100).fit(kernel, positive)
        weights = np.zeros(len(x))
        weights[solved.support_] = solved.dual_coef_[0]
        return weights, solved.intercept_[0]

    def cost(self, shape: Shape) -> Cost:
        classes = shape.class_count
        sizes = [shape.labels, *[shape.labels + shape.valid_rows] * self.refit]
        training_cells = sum(2 * (classes - 1) / classes * rows**2 for rows in sizes)
        # About half of the rows become support vectors.
        cells = training_cells + (shape.valid_rows + shape.test_rows) * sizes[-1] / 2
        seconds = cost.product_seconds(cells * (shape.features + 200) + training_cells * 600)
        return Cost(seconds, int(8 * (2 * sizes[-1] / classes) ** 2) + 200 * 2**20)
