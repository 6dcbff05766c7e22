"""Multinomial logistic regression with an L2 penalty."""

from typing import Any

from sugar_cli.methods import cost
from sugar_cli.methods.base import Cost, Positive, Shape
from sugar_cli.methods.baselines.baseline import SupervisedBaseline


def logistic_regression(c: float) -> Any:
    """scikit-learn's model, which is the same in each of its versions.

    Version 1.10 replaces `C` with its inverse, `alpha`, and chooses a solver unless one is named.
    """
    from sklearn.linear_model import LogisticRegression

    penalty = {"alpha": 1 / c} if "alpha" in LogisticRegression().get_params() else {"C": c}
    return LogisticRegression(**penalty, solver="lbfgs", max_iter=1000)


class Logistic(SupervisedBaseline):
    kind = "logistic"

    c: Positive = 10.0  # the inverse of the penalty's weight

    def classifier(self, seed: int) -> Any:
        return logistic_regression(self.c)

    def cost(self, shape: Shape) -> Cost:
        values = shape.labels * shape.features
        return Cost(0.01 + cost.product_seconds(1000 * values * shape.class_count), 8 * values)
