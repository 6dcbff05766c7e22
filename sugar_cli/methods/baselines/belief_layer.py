"""An RBM as a layer of a deep belief network, which can be unrolled into an autoencoder.

Unlike `RbmLayer`, it keeps the visible bias, can train on a sample of the rows, and can have linear
hidden units with Gaussian noise of variance 1: p = Wv + b, and h is drawn from N(p, I).
"""

from dataclasses import replace

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.baselines.rbm import RbmLayer, RbmSettings
from sugar_cli.methods.baselines.transduction import sample
from sugar_cli.methods.compute.products import combine, project, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, sigmoid
from sugar_cli.methods.nn.network import Layer, Network

_LINEAR_RATE = 0.03  # times `pretrain_rate`, since linear units diverge at the full rate


class BeliefSettings(RbmSettings):
    batch_size: BatchSize = 20
    pretrain_rate: float = Field(0.1, gt=0)
    pretrain_rows: int | None = Field(None, ge=1)  # train on a sample of this many rows

    def layers(self, linear_top: bool) -> tuple[Stage, ...]:
        top = len(self.widths)
        return tuple(
            BeliefLayer.from_method(self, widths=self.widths[:n], linear=linear_top and n == top)
            for n in range(1, top + 1)
        )


class BeliefLayer(BeliefSettings, RbmLayer):
    """Trains one more layer, with the last of `widths`. Its visible bias is `layerN_visible`."""

    kind = "belief-layer"
    revision = 1

    linear: bool = False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        network = Network.from_arrays(parent, ACTIVATIONS["sigmoid"])
        x = network.encode(problem.x[sample(len(problem.x), self.pretrain_rows, streams.batches)])
        layer, visible_bias = self.train(x, streams, progress)
        network.hidden.append(layer)
        name = f"layer{len(network.hidden)}_visible"
        return Outcome(parent | network.to_arrays() | {name: visible_bias})

    def step(
        self, layer: Layer, visible_bias: Floats, x: Floats, noise: np.random.Generator
    ) -> None:
        step = self.linear_step if self.linear else super().step
        step(layer, visible_bias, x, noise)

    def linear_step(
        self, layer: Layer, visible_bias: Floats, x: Floats, noise: np.random.Generator
    ) -> None:
        rate = self.pretrain_rate * _LINEAR_RATE
        hidden = project(x, layer.weights) + layer.bias
        drawn = hidden + noise.standard_normal(hidden.shape, np.float32)
        remade = sigmoid(combine(drawn, layer.weights) + visible_bias)
        remade_hidden = project(remade, layer.weights) + layer.bias
        codes = rate / len(x) * np.concatenate((hidden, -remade_hidden))
        update(layer.weights, codes, np.concatenate((x, remade)), rate * self.weight_decay)
        layer.bias += codes.sum(axis=0)
        visible_bias += rate / len(x) * (x - remade).sum(axis=0)

    def cost(self, shape: Shape) -> Cost:
        rows = min(shape.rows, self.pretrain_rows or shape.rows)
        layer = super().cost(replace(shape, rows=rows))
        return Cost(layer.seconds, layer.memory + 4 * rows * shape.features)
