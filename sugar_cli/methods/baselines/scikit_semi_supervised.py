"""scikit-learn's two ways to use unlabelled rows: label spreading and self-training."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import Cost, Positive, Problem, Shape
from sugar_cli.methods.baselines.baseline import Baseline, SupervisedBaseline, total_variance
from sugar_cli.methods.baselines.logistic import Logistic
from sugar_cli.methods.baselines.trees import Count, Forest


def _marked_labels(problem: Problem) -> Integers:
    """A label for every row, with scikit-learn's −1 where there is none."""
    labels = np.full(len(problem.x), -1)
    labels[problem.supervision.rows] = problem.supervision.labels
    return labels


class Spreading(Baseline):
    """`LabelSpreading`. A row that no label reaches gets the classes' shares of the labels."""

    kind = "label-spreading"

    kernel: Literal["knn", "rbf"] = "rbf"
    neighbours: int = Field(10, ge=1, le=200)
    gamma_scale: Positive = 30.0  # γ is this, divided by the sum of the columns' variances
    alpha: float = Field(0.8, gt=0, lt=1)  # the weight of a row's neighbours against its label

    def fit(self, problem: Problem, seed: int) -> Callable[[Floats], Floats]:
        from sklearn.semi_supervised import LabelSpreading

        x = np.asarray(problem.x, np.float64)  # in float32, a narrow kernel would underflow
        model = LabelSpreading(
            self.kernel,
            gamma=self.gamma_scale / total_variance(x),
            n_neighbors=min(self.neighbours, len(x)),
            alpha=self.alpha,
            max_iter=1000,
        ).fit(x, _marked_labels(problem))
        _, counts = np.unique(problem.supervision.labels, return_counts=True)

        def probabilities(rows: Floats) -> Floats:
            with np.errstate(invalid="ignore"):
                found = model.predict_proba(np.asarray(rows, np.float64))
            return np.where(np.isnan(found), counts / counts.sum(), found)

        return probabilities

    def cost(self, shape: Shape) -> Cost:
        pairs = shape.rows * (shape.rows + shape.test_rows)
        dense = self.kernel == "rbf"
        seconds = cost.product_seconds(pairs * (4 * shape.features + (2000 if dense else 300)))
        return Cost(seconds, 24 * pairs if dense else 100 * shape.rows * self.neighbours)


class SelfTraining(Baseline):
    """In each round, predictions more probable than `threshold` become labels."""

    kind = "self-training"

    base: Literal["logistic", "extra-trees"] = "extra-trees"
    c: Positive = 10.0  # of logistic regression
    threshold: float = Field(0.95, ge=0, lt=1)
    rounds: Count = 3

    @property
    def _base(self) -> SupervisedBaseline:
        return Logistic(c=self.c) if self.base == "logistic" else Forest(extra=True, trees=100)

    def fit(self, problem: Problem, seed: int) -> Callable[[Floats], Floats]:
        from sklearn.semi_supervised import SelfTrainingClassifier

        base = self._base.classifier(seed)
        model = SelfTrainingClassifier(base, threshold=self.threshold, max_iter=self.rounds)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y contains no unlabeled samples")
            return model.fit(problem.x, _marked_labels(problem)).predict_proba

    def cost(self, shape: Shape) -> Cost:
        once = self._base.cost(replace(shape, labels=shape.rows))
        return Cost(self.rounds * once.seconds, once.memory)
