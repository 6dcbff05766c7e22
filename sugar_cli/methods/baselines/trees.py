"""Ensembles of decision trees: a random forest, extra trees, and gradient boosting."""

import math
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from sugar_cli.methods.base import Cost, NonNegative, Positive, Shape
from sugar_cli.methods.baselines.baseline import SupervisedBaseline

Count: TypeAlias = Annotated[int, Field(ge=1, le=10_000)]
Share: TypeAlias = Annotated[float, Field(gt=0, le=1)]


class Forest(SupervisedBaseline):
    """A random forest, or with `extra` the extremely randomised trees of Geurts et al."""

    kind = "forest"

    extra: bool = False
    trees: Count = 300
    max_features: Share | Literal["sqrt"] = "sqrt"  # the columns that each split chooses among
    min_samples_leaf: Count = 1

    def classifier(self, seed: int) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        return (ExtraTreesClassifier if self.extra else RandomForestClassifier)(
            self.trees,
            max_features=self.max_features,
            min_samples_leaf=self.min_samples_leaf,
            random_state=seed,
        )

    def cost(self, shape: Shape) -> Cost:
        tree = 1.2e-3 + 5e-7 * shape.labels * math.sqrt(shape.features)
        return Cost(self.trees * tree, self.trees * shape.labels * (64 + 8 * shape.class_count))


class GradientBoosting(SupervisedBaseline):
    """Boosting on histograms. The usual 20 rows to a leaf would allow few labels no split."""

    kind = "gradient-boosting"

    rounds: Count = 100
    rate: Positive = 0.1
    leaves: int = Field(16, ge=2, le=10_000)
    max_features: Share = 0.1
    min_samples_leaf: Count = 5
    l2: NonNegative = 1.0

    def classifier(self, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.rate,
            max_leaf_nodes=self.leaves,
            max_features=self.max_features,
            min_samples_leaf=self.min_samples_leaf,
            l2_regularization=self.l2,
            early_stopping=False,
            random_state=seed,
        )

    def cost(self, shape: Shape) -> Cost:
        trees = self.rounds * (shape.class_count if shape.class_count > 2 else 1)
        values = shape.labels * shape.features
        return Cost(trees * (4e-4 + 2e-8 * values), 10 * values)
