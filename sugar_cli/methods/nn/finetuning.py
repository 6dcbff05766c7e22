"""Fine-tuning (Section 2.6): a logistic layer on top, then back-propagation through all layers."""

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)
from sugar_cli.methods.compute.products import combine, project, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, ActivationName, softmax
from sugar_cli.methods.nn.batches import epoch
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import Layer, Network


def finetune_step(
    network: Network, x: Floats, labels: Integers, rate: float, decay: float = 0.0
) -> None:
    """One gradient step, in place, on the batch's mean log-loss plus ½ decay Σ‖W‖²."""
    assert network.output
    layers, inputs = [*network.hidden, network.output], [x]
    for layer in layers:
        out = project(inputs[-1], layer.weights)
        out += layer.bias
        inputs.append(softmax(out) if layer is network.output else network.activation.apply(out))

    error = inputs.pop()
    error[np.arange(len(x)), labels] -= 1
    error *= -rate / len(x)
    for layer, below in zip(reversed(layers), reversed(inputs), strict=True):
        own_error = error
        if layer is not layers[0]:
            error = combine(own_error, layer.weights)
            error *= network.activation.slope(below)
        update(layer.weights, own_error, below, rate * decay)
        layer.bias += own_error.sum(axis=0)


class Finetuning(Schedule, Stage):
    """Trains the pre-trained layers on the labels. Layers not pre-trained start at random."""

    kind = "finetuning"
    revision = 1

    widths: Widths
    activation: ActivationName = "sigmoid"
    batch_size: BatchSize = 10

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, supervision = np.asarray(problem.x), problem.supervision
        if not len(supervision.rows):
            stack = Network.from_arrays(parent, ACTIVATIONS[self.activation])
            return Outcome(parent, encode=stack.encode)
        network = self.start(parent, x.shape[1], supervision.class_count, streams.weights)

        def train_epoch() -> None:
            for batch in epoch(len(supervision.rows), self.batch_size, streams.batches):
                rows, labels = supervision.rows[batch], supervision.labels[batch]
                finetune_step(network, x[rows], labels, self.finetune_rate, self.finetune_decay)

        best = self.best_epoch(network, train_epoch, problem.valid, progress)
        trained = Network.from_arrays(best.arrays, network.activation)
        return Outcome(best.arrays, best.metrics, best.plot_data, trained.predict)

    def start(
        self, parent: Arrays, features: int, classes: int, random: np.random.Generator
    ) -> Network:
        activation = ACTIVATIONS[self.activation]
        hidden = [
            layer.trainable_copy() for layer in Network.from_arrays(parent, activation).hidden
        ]
        sizes = features, *self.widths
        for depth in range(len(hidden), len(self.widths)):
            hidden.append(Layer.random(sizes[depth], sizes[depth + 1], activation.gain, random))
        return Network(activation, hidden, Layer.random(sizes[-1], classes, 0, random))

    def cost(self, shape: Shape) -> Cost:
        sizes = shape.features, *self.widths, shape.class_count
        weights = cost.weight_count(sizes)
        step = sum(
            cost.step_seconds(sizes[i] * sizes[i + 1], self.batch_size, products=3 if i else 2)
            for i in range(len(sizes) - 1)
        )
        epoch_seconds = cost.steps(shape.labels, self.batch_size) * step
        epoch_seconds += cost.product_seconds(shape.valid_rows * weights)
        testing = cost.product_seconds(shape.test_rows * weights)
        return Cost(self.expected_epochs() * epoch_seconds + testing, 4 * 5 * weights)
