"""Support vector machines with an RBF or a polynomial kernel, one against one.

scikit-learn solves them, from a kernel that BLAS computes: libsvm's own loops are many times
slower. One pair of classes is held at a time, which on ten classes needs 4% of the memory.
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
    # The floor keeps denormal numbers out of the products that follow.
    return np.exp(np.clip(out, -50, 0, out=out), out=out)


@dataclass(frozen=True)
class Machine:
    """Column j of `weights` and `offsets` decides between the two classes `contests[j]`."""

    kernel: Callable[[Floats, Floats], Floats]
    support: Floats
    weights: Floats
    offsets: Floats
    contests: Integers

    def predict(self, x: Floats) -> Integers:
        return map_blocks(self._vote, x)

    def _vote(self, x: Floats) -> Integers:
        scores = self.kernel(x, self.support) @ self.weights + self.offsets
        winners = np.where(scores > 0, self.contests[:, 1], self.contests[:, 0])
        classes = np.arange(self.contests.max() + 1)
        return (winners[:, :, None] == classes).sum(axis=1).argmax(axis=1)


class SupportVectorMachine(Method, Stage):
    """exp(−γ‖x − y‖²), or (1 + γ x·y)^degree scaled to 1 where x = y.

    With `refit`, the machine that is tested is trained again with the validation rows.
    """

    kind = "svm"
    revision = 1

    kernel: Literal["rbf", "polynomial"] = "rbf"
    c: float = Field(10.0, gt=0, le=1e6)
    gamma: float = Field(0.02, gt=0)
    degree: int = Field(3, ge=1, le=20)
    centre: bool = False  # subtract the mean row first; only the polynomial kernel notices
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

    def fit(self, x: Floats, labels: Integers) -> Machine:
        contests = np.array(list(combinations(np.unique(labels), 2)))
        if not len(contests):
            raise SugarError("An SVM needs labelled rows of two classes or more.")
        weights = np.zeros((len(x), len(contests)), np.float32)
        offsets = np.zeros(len(contests), np.float32)
        for j, contest in enumerate(contests):
            rows = np.flatnonzero(np.isin(labels, contest))
            weights[rows, j], offsets[j] = self._solve(x[rows], labels[rows] == contest[1])
        used = weights.any(axis=1)
        return Machine(self.similarities, x[used], weights[used], offsets, contests)

    def _solve(self, x: Floats, positive: Integers) -> tuple[Floats, float]:
        from sklearn.svm import SVC  # late, as it is slow to load and planning does not need it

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
