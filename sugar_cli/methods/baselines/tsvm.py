"""The transductive SVM, in the gradient form of Chapelle and Zien (2005), one against the rest.

On kernel features, with f(x) = w·φ(x) + b and y = ±1, it minimises

    ½‖w‖² + C Σ_labelled max(0, 1 − y f)² + C* Σ_unlabelled exp(−3f²).

To stop one class from taking all unlabelled rows, the mean of f on them is fixed at the mean label:
φ is centred on those rows, and b is that mean. The last term is not convex, so C* starts at 1/1024
of its final value and is doubled ten times. Each optimisation starts from the previous solution.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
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
from sugar_cli.methods.baselines.kernel_features import FeatureSettings, KernelFeatures
from sugar_cli.methods.baselines.transduction import labelled_classes, transductive_predictor

_DOUBLINGS = 10


@dataclass(frozen=True)
class Objective:
    """`features` are centred, with the labelled rows first. `targets` has a column per SVM."""

    features: Floats
    targets: Floats
    c: float

    def scores(self, weights: Floats) -> Floats:
        return self.features @ weights + self.targets.mean(axis=0)

    def __call__(self, flat: Floats, c_star: float) -> tuple[float, Floats]:
        """The sum of the binary SVMs' objectives, and its gradient."""
        weights = flat.reshape(-1, self.targets.shape[1])
        scores = self.scores(weights.astype(self.features.dtype))
        labelled, unlabelled = np.split(scores, [len(self.targets)])
        slack = np.maximum(0, 1 - self.targets * labelled)
        # The lower limit keeps denormal numbers out of the product below.
        doubt = np.exp(np.maximum(-3 * unlabelled**2, -30))
        value = flat @ flat / 2 + self.c * np.square(slack).sum(dtype=np.float64)
        value += c_star * doubt.sum(dtype=np.float64)
        slopes = np.concatenate(
            (-2 * self.c * self.targets * slack, -6 * c_star * unlabelled * doubt)
        )
        return float(value), flat + (slopes.T @ self.features).T.ravel()


class TsvmSettings(FeatureSettings):
    c: float = Field(10.0, gt=0, le=1e6)
    unlabelled_weight: float = Field(1.0, ge=0, le=1e3)  # the final ratio C* / C
    iterations: int = Field(20, ge=1, le=10_000)  # of L-BFGS, for each C*


class TransductiveMachine(TsvmSettings, Stage):
    """Trains the SVMs. Its parent is `KernelFeatures`."""

    kind = "tsvm"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, known = np.asarray(problem.x), problem.supervision
        classes = labelled_classes(known, "A TSVM")
        machines = classes[1:] if len(classes) == 2 else classes
        targets = np.where(known.labels[:, None] == machines, 1, -1).astype(np.float32)
        rows = np.concatenate((known.rows, np.setdiff1d(parent["rows"], known.rows)))
        features = self._features(x, rows, parent)
        unlabelled = features[len(targets) :] if len(rows) > len(targets) else features
        centre = unlabelled.mean(axis=0, dtype=np.float64).astype(np.float32)
        features -= centre
        objective = Objective(features, targets, self.c)
        weights = self.solve(objective, progress)

        def decide(scores: Floats) -> Integers:
            return classes[scores.argmax(axis=1) if len(classes) > 2 else 1 * (scores[:, 0] > 0)]

        def predict_new(asked: Floats) -> Integers:
            scores = self.expand(asked, x[parent["basis"]], parent["projection"] @ weights)
            return decide(scores - centre @ weights + targets.mean(axis=0))

        return Outcome(
            predict=transductive_predictor(x, rows, decide(objective.scores(weights)), predict_new)
        )

    def _features(self, x: Floats, rows: Integers, parent: Arrays) -> Floats:
        places = np.searchsorted(parent["rows"], rows).clip(max=len(parent["rows"]) - 1)
        features, absent = parent["features"][places], parent["rows"][places] != rows
        if absent.any():
            features[absent] = self.expand(
                x[rows[absent]], x[parent["basis"]], parent["projection"]
            )
        return features

    def solve(self, objective: Objective, progress: Progress = no_progress) -> Floats:
        from scipy.optimize import minimize  # imported late, as planning does not need it

        machines = objective.targets.shape[1]
        flat = np.zeros(objective.features.shape[1] * machines)
        options = {"maxiter": self.iterations, "maxcor": 5, "ftol": 1e-6}
        for done in range(_DOUBLINGS + 1):
            c_star = self.c * self.unlabelled_weight * 2.0 ** (done - _DOUBLINGS)
            flat = minimize(objective, flat, (c_star,), "L-BFGS-B", jac=True, options=options).x
            progress((done + 1) / (_DOUBLINGS + 1))
        return flat.reshape(-1, machines).astype(np.float32)

    def cost(self, shape: Shape) -> Cost:
        rows, basis, components = self.sizes(shape)
        cells = min(shape.rows, rows + shape.labels) * components
        # Such thin products are limited by memory speed, which costs as much as 8 more columns.
        descent = (_DOUBLINGS + 1) * self.iterations * 2 * cells * (shape.class_count + 8)
        new_rows = (shape.labels + shape.valid_rows + shape.test_rows) * (rows < shape.rows)
        return Cost(cost.product_seconds(descent + new_rows * basis * shape.features), 8 * cells)


class TransductiveSvm(TsvmSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        return KernelFeatures.from_method(self), TransductiveMachine.from_method(self)
