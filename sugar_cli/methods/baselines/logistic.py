"""Multinomial logistic regression with an L2 penalty."""

from typing import Any

from sugar_cli.methods import cost
from sugar_cli.methods.base import Cost, Positive, Shape
from sugar_cli.methods.baselines.peer import SupervisedPeer


class Logistic(SupervisedPeer):
    kind = "logistic"

    c: Positive = 10.0  # the inverse of the penalty's weight

    def classifier(self, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=self.c, max_iter=1000)

    def cost(self, shape: Shape) -> Cost:
        values = shape.labels * shape.features
        return Cost(0.01 + cost.product_seconds(1000 * values * shape.class_count), 8 * values)
