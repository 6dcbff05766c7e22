"""Logistic regression, with a penalty that does not depend on the scale of the table."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.core.parallel import without_sklearn_warnings
from sugar_cli.methods.committee.labels import Labels
from sugar_cli.methods.nn.activations import softmax

MOST_LABELS = 10_000
_ROW_LENGTH = 4.0  # rows are scaled to this root-mean-square length, and the penalty is ½‖w‖²


@dataclass(frozen=True)
class Linear:
    coefficients: Floats  # columns × classes
    intercept: Floats

    @classmethod
    def fit(cls, labelled: Floats, labels: Labels, spread: float) -> "Linear":
        """`spread` is the root-mean-square length of the table's centred rows."""
        from sklearn.linear_model import LogisticRegression

        coefficients = np.zeros((labelled.shape[1], labels.class_count))
        intercept, scale = np.zeros(labels.class_count), _ROW_LENGTH / (spread + 1e-9)
        with without_sklearn_warnings():
            model = LogisticRegression(solver="lbfgs", tol=1e-3)
            model.fit(scale * labelled, labels.y, labels.weights)
        scored = slice(-len(model.coef_), None)  # of two classes, only the second has a score
        coefficients[:, scored], intercept[scored] = scale * model.coef_.T, model.intercept_
        return cls(coefficients, intercept)

    def __call__(self, x: Floats) -> Floats:
        return softmax(x @ self.coefficients + self.intercept)
