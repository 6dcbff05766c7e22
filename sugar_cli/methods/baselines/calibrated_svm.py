"""An RBF support vector machine that gives probabilities, even where a class has one label.

The margin f between classes i and j becomes the odds r_ij = exp(slope · f), and the odds become
p_i ∝ 1 / Σ_j (1 / r_ij), which is exact if they agree with each other. All pairs of classes share
one slope, as few labels could not fit one for each. Cross-validation chooses it.
"""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import Cost, Positive, Problem, Shape
from sugar_cli.methods.baselines.baseline import Baseline, total_variance

_FOLDS = 5
_SLOPES = np.geomspace(0.25, 16, 13)
_USUAL_SLOPE = 2.0


def coupled(margins: Floats, slope: float) -> Floats:
    """Probabilities from rows × classes × classes of margins, positive for the first class."""
    weights = 1 / np.exp(np.clip(-slope * margins, -50, 50)).sum(axis=2)
    return weights / weights.sum(axis=1, keepdims=True)


class CalibratedSvm(Baseline):
    kind = "svm-calibrated"

    c: float = Field(10.0, gt=0, le=1e6)
    gamma_scale: Positive = 0.25  # γ is this, divided by the sum of the columns' variances

    def fit(self, problem: Problem, seed: int) -> Callable[[Floats], Floats]:
        x, labels = problem.x[problem.supervision.rows], problem.supervision.labels
        margins, slope = self._margins(x, labels), self._slope(x, labels, seed)
        return lambda rows: coupled(margins(rows), slope)

    def _margins(self, x: Floats, labels: Integers) -> Callable[[Floats], Floats]:
        from sklearn.svm import SVC

        gamma = self.gamma_scale / total_variance(x)
        machine = SVC(C=self.c, gamma=gamma, decision_function_shape="ovo").fit(x, labels)
        count = len(machine.classes_)
        first, second = np.triu_indices(count, 1)

        def margins(rows: Floats) -> Floats:
            decisions = machine.decision_function(rows)
            square = np.zeros((len(rows), count, count))
            # With two classes, scikit-learn's one margin is positive for the second.
            square[:, first, second] = decisions if count > 2 else -decisions[:, None]
            return square - square.transpose(0, 2, 1)

        return margins

    def _slope(self, x: Floats, labels: Integers, seed: int) -> float:
        """The slope with the least held-out log-loss, under a log-normal prior."""
        losses = np.log(_SLOPES / _USUAL_SLOPE) ** 2 / 2
        folds = np.empty(len(labels), int)
        by_class = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
        folds[by_class] = np.arange(len(labels)) % _FOLDS
        for fold in range(_FOLDS):
            classes = np.unique(labels[folds != fold])
            held_out = (folds == fold) & np.isin(labels, classes)
            if len(classes) > 1 and held_out.any():
                margins = self._margins(x[folds != fold], labels[folds != fold])(x[held_out])
                true = np.arange(len(margins)), classes.searchsorted(labels[held_out])
                losses -= [np.log(coupled(margins, slope)[true]).sum() for slope in _SLOPES]
        return float(_SLOPES[losses.argmin()])

    def cost(self, shape: Shape) -> Cost:
        cells = shape.labels * (_FOLDS * shape.labels + shape.test_rows)
        seconds = 0.02 + cost.product_seconds(20 * cells * (shape.features + 50))
        return Cost(seconds, 200 * 2**20 + 32 * shape.test_rows * shape.class_count**2)
