"""Logistic regression on a text's embedding, on its TF-IDF, or on both."""

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Rows
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
    NonNegative,
    Outcome,
    Positive,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.views.plain import fit_logistic, labelled_features, products, view_features


class ViewsLogistic(Method, Stage):
    """A class's name is one more labelled row. With no labels, a row gets the nearest name."""

    kind = "views-logistic"
    revision = 1

    embedding: NonNegative = 1.0  # the weight of this view
    terms: NonNegative = 1.0
    others: NonNegative = 0.0  # and of the table's other columns
    c: Positive = 10.0  # the inverse of the penalty's weight
    balanced: bool = True  # every class counts equally, however many labels it has

    def stages(self) -> tuple[Stage, ...]:
        return (self,)

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        kinds = problem.kinds or ("embedding",) * problem.x.shape[1]
        weights = self.c**0.5 * np.array([self.embedding, self.terms, self.others])

        def features(x: Floats) -> Rows:
            return view_features(x, kinds, *weights.tolist())

        x, y = labelled_features(problem, features)
        fitted = fit_logistic(x, y, self.balanced) if len(problem.supervision.rows) else None

        def probabilities(new: Floats) -> Floats:
            spread, new = np.zeros((len(new), problem.supervision.class_count)), features(new)
            spread[:, np.unique(y)] = fitted(new) if fitted else softmax(products(new, x))
            return spread

        return Outcome(
            predict=lambda x: probabilities(x).argmax(axis=1), probabilities=probabilities
        )

    def cost(self, shape: Shape) -> Cost:
        values = shape.labels * shape.features
        return Cost(0.05 + cost.product_seconds(1000 * values * shape.class_count), 8 * values)
