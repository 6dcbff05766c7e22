"""Logistic regression on fixed, pre-trained codes: the RBM and SESM of the EmbedNN slides."""

import warnings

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
    Settings,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)
from sugar_cli.methods.baselines.belief_layer import BeliefSettings
from sugar_cli.methods.baselines.logistic import logistic_regression
from sugar_cli.methods.baselines.sesm import SesmLayer, SesmSettings
from sugar_cli.methods.baselines.transduction import labelled_classes
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.network import Network

_MAX_ITERATIONS = 500


class ReadoutSettings(Settings):
    widths: Widths = (200,)
    c: float = Field(1.0, gt=0, le=1e6)  # the weight of the summed log-loss, against ½‖w‖²


class LinearReadout(ReadoutSettings, Stage):
    """Fits the logistic regression. Its parent is a stack of sigmoid layers."""

    kind = "linear-readout"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        from sklearn import exceptions  # imported late, as it is slow to load

        network, known = Network.from_arrays(parent, ACTIVATIONS["sigmoid"]), problem.supervision
        labelled_classes(known, "A linear classifier")
        codes = network.encode(problem.x[known.rows])
        mean = codes.mean(axis=0)  # centred codes give the same optimum in fewer iterations
        model = logistic_regression(self.c).set_params(max_iter=_MAX_ITERATIONS)
        with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
            model.fit((codes - mean).astype(np.float64), known.labels)

        def predict(x: Floats) -> Integers:
            return model.predict(network.encode(x) - mean) if len(x) else known.labels[:0]

        return Outcome(metrics={"iterations": model.n_iter_.max()}, predict=predict)

    def cost(self, shape: Shape) -> Cost:
        rows = shape.labels + shape.valid_rows + shape.test_rows
        encoding = rows * cost.weight_count([shape.features, *self.widths])
        fitting = 1000 * shape.labels * self.widths[-1] * shape.class_count
        return Cost(cost.product_seconds(encoding + fitting), 16 * rows * self.widths[-1])


class RbmLinear(ReadoutSettings, BeliefSettings, Method):
    pretrain_rows: int | None = Field(20_000, ge=1)

    def stages(self) -> tuple[Stage, ...]:
        return *self.layers(linear_top=False), LinearReadout.from_method(self)


class SesmLinear(ReadoutSettings, SesmSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        depths = range(1, len(self.widths) + 1)
        layers = (SesmLayer.from_method(self, widths=self.widths[:depth]) for depth in depths)
        return *layers, LinearReadout.from_method(self)
