"""A restricted Boltzmann machine with binary units, trained by one-step contrastive divergence.

From rows v₀: p₀ = s(Wv₀ + b), h is drawn from p₀, v₁ = s(Wᵀh + c) and p₁ = s(Wv₁ + b). Then
W moves by the batch's mean of p₀v₀ᵀ − p₁v₁ᵀ (Hinton, 2002).
"""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Epochs,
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
from sugar_cli.methods.compute.products import combine, project, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, sigmoid
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.nn.network import Layer, Network, require_unit_range
from sugar_cli.methods.nn.pretraining import pretrain

_INITIAL_GAIN = 0.25  # small weights, as Hinton's practical guide advises


class RbmSettings(Settings):
    widths: Widths = (500,)
    batch_size: BatchSize = 10
    pretrain_rate: float = Field(0.01, gt=0)
    pretrain_epochs: Epochs = 15
    weight_decay: float = Field(0.0, ge=0)


class RbmLayer(RbmSettings, Stage):
    """Trains one more layer, with the last of `widths`, on the codes of the layers below."""

    kind = "rbm-layer"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        network = Network.from_arrays(parent, ACTIVATIONS["sigmoid"])
        layer, _ = self.train(network.encode(problem.x), streams, progress)
        network.hidden.append(layer)
        return Outcome(network.to_arrays())

    def train(self, x: Floats, streams: Streams, progress: Progress) -> tuple[Layer, Floats]:
        """A layer trained on `x`, and the bias of its visible units."""
        require_unit_range(x, "An RBM", "Scale them.")
        layer = Layer.random(x.shape[1], self.widths[-1], _INITIAL_GAIN, streams.weights)
        means = x.mean(axis=0, dtype=np.float64).clip(1e-3, 1 - 1e-3)
        visible_bias = np.log(means / (1 - means)).astype(np.float32)

        def step(rows: Integers) -> None:
            self.step(layer, visible_bias, x[rows], streams.noise)

        pretrain(layer, step, len(x), self, streams.batches, progress)
        return layer, visible_bias

    def step(
        self, layer: Layer, visible_bias: Floats, x: Floats, noise: np.random.Generator
    ) -> None:
        hidden = sigmoid(project(x, layer.weights) + layer.bias)
        drawn = (noise.random(hidden.shape, np.float32) < hidden).astype(np.float32)
        remade = sigmoid(combine(drawn, layer.weights) + visible_bias)
        remade_hidden = sigmoid(project(remade, layer.weights) + layer.bias)
        scale = self.pretrain_rate / len(x)
        codes = scale * np.concatenate((hidden, -remade_hidden))
        decay = self.pretrain_rate * self.weight_decay
        update(layer.weights, codes, np.concatenate((x, remade)), decay)
        layer.bias += codes.sum(axis=0)
        visible_bias += scale * (x - remade).sum(axis=0)

    def cost(self, shape: Shape) -> Cost:
        *below, inputs, units = shape.features, *self.widths
        steps = self.pretrain_epochs * cost.steps(shape.rows, self.batch_size)
        seconds = steps * cost.step_seconds(inputs * units, self.batch_size, products=5)
        return Cost(seconds, 4 * (shape.rows * inputs * bool(below) + 4 * inputs * units))


class StackedRbms(RbmSettings, Schedule, Method):
    """Pre-trained layer by layer, then fine-tuned. With one layer this is Table 3's RBM."""

    def stages(self) -> tuple[Stage, ...]:
        depths = range(1, len(self.widths) + 1)
        layers = (RbmLayer.from_method(self, widths=self.widths[:depth]) for depth in depths)
        return *layers, Finetuning.from_method(self)
