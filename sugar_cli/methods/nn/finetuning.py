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
from sugar_cli.methods.compute.products import combine_and_update, project, softmax_error, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, ActivationName
from sugar_cli.methods.nn.batches import epoch
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import Layer, Network


def finetune_step(
    network: Network, x: Floats, labels: Integers, rate: float, decay: float = 0.0
) -> None:
    """One gradient step, in place, on the batch's mean log-loss plus ½ decay Σ‖W‖²."""
    assert network.output
    activation, above, inputs = network.activation, network.output, [x]
    for layer in network.hidden:
        inputs.append(activation.forward(project(inputs[-1], layer.weights), layer.bias))

    error = softmax_error(project(inputs[-1], above.weights), above.bias, labels, -rate / len(x))
    for layer in reversed(network.hidden):
        codes = inputs.pop()
        passed = combine_and_update(above.weights, error, codes, rate * decay)
        above, error = layer, activation.backward(passed, codes, layer.bias)
    update(above.weights, error, x, rate * decay)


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
