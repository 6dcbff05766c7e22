"""The base classes of the scikit-learn models that the table benchmark compares with.

Their defaults are the settings that `benchmarks/table_peers.py` chose.
"""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats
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
from sugar_cli.methods.baselines.transduction import labelled_classes


class Baseline(Method, Stage):
    """A method of one stage, which predicts its most probable class."""

    revision = 1

    def stages(self) -> tuple[Stage, ...]:
        return (self,)

    @abstractmethod
    def fit(self, problem: Problem, seed: int) -> Callable[[Floats], Floats]:
        """A function from rows to the probabilities of the classes that have a label."""

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        classes = labelled_classes(problem.supervision, self.kind)
        with warnings.catch_warnings():
            # With few labels, scikit-learn wonders whether they are measurements.
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = self.fit(problem, int(streams.weights.integers(2**31)))

        def probabilities(x: Floats) -> Floats:
            spread = np.zeros((len(x), problem.supervision.class_count))
            spread[:, classes] = fitted(x)
            return spread

        return Outcome(
            predict=lambda x: probabilities(x).argmax(axis=1), probabilities=probabilities
        )


class SupervisedBaseline(Baseline):
    """A scikit-learn classifier that is fitted to the labelled rows."""

    @abstractmethod
    def classifier(self, seed: int) -> Any: ...

    def fit(self, problem: Problem, seed: int) -> Callable[[Floats], Floats]:
        known = problem.supervision
        return self.classifier(seed).fit(problem.x[known.rows], known.labels).predict_proba


class Majority(SupervisedBaseline):
    """Every row gets the classes' shares of the labels, and so the most frequent class."""

    kind = "majority"

    def classifier(self, seed: int) -> Any:
        from sklearn.dummy import DummyClassifier

        return DummyClassifier()

    def cost(self, shape: Shape) -> Cost:
        return Cost(cost.product_seconds(100 * shape.labels * shape.features), 0)


def total_variance(x: Floats) -> float:
    """Half the mean squared distance between two rows, or 1 if they are all the same."""
    return float(x.var(axis=0, dtype=np.float64).sum()) or 1.0
