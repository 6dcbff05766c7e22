"""Non-linear neighbourhood component analysis (Salakhutdinov and Hinton, 2007).

Row i of a batch picks row j with probability p_ij ∝ exp(−‖z_i − z_j‖²), z being the linear codes on
top of a belief network. O is the mean probability of picking a row of the same class. Training
minimises ρE − (1 − ρ)O, where E is the cross-entropy of rows reconstructed by the unrolled network.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Epochs,
    Method,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)
from sugar_cli.methods.baselines.belief_layer import BeliefSettings
from sugar_cli.methods.baselines.transduction import labelled_classes
from sugar_cli.methods.compute.products import combine, project, update, working_copy
from sugar_cli.methods.nn.activations import ACTIVATIONS, sigmoid, softmax
from sugar_cli.methods.nn.batches import endless, map_blocks
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import Layer, Network, require_finite

_SIGMOID = ACTIVATIONS["sigmoid"]


def nca_gradient(codes: Floats, labels: Integers) -> Floats:
    """∂O/∂z."""
    scores = 2 * codes @ codes.T - np.vecdot(codes, codes)
    np.fill_diagonal(scores, -np.inf)
    picks = softmax(scores)
    right = picks * (labels[:, None] == labels)
    pulls = right - picks * right.sum(axis=1, keepdims=True)
    pulls = pulls + pulls.T
    return 2 / len(codes) * (pulls @ codes - pulls.sum(axis=1, keepdims=True) * codes)


def _forward(layers: list[Layer], x: Floats) -> list[Floats]:
    """The input of each layer, then the last one's output, which is linear."""
    values = [x]
    for layer in layers:
        out = project(values[-1], layer.weights) + layer.bias
        values.append(out if layer is layers[-1] else sigmoid(out))
    return values


def _backward(layers: list[Layer], values: list[Floats], change: Floats, decay: float) -> Floats:
    """Back-propagates a `change` of the output, updating the layers in place.

    Returns the corresponding change of the first layer's pre-activations.
    """
    for layer, below in zip(layers[::-1], values[-2::-1], strict=True):
        own = change
        if layer is not layers[0]:
            change = combine(own, layer.weights) * _SIGMOID.slope(below)
        update(layer.weights, own, below, decay)
        layer.bias += own.sum(axis=0)
    return change


@dataclass(frozen=True)
class NearestCodes:
    """A k-nearest-neighbour classifier on the codes, with votes weighted by inverse distance.

    `x` holds the labelled rows.
    """

    encoder: list[Layer]
    x: Floats
    known: Supervision
    voters: int

    def encode(self, x: Floats) -> Floats:
        below = Network(_SIGMOID, self.encoder[:-1])
        codes = map_blocks(lambda block: self.encoder[-1](below.encode(block)), x)
        require_finite("Supervised training", np.square(codes))
        return codes

    def probabilities(self, x: Floats) -> Floats:
        from sklearn.neighbors import KNeighborsClassifier  # imported late, as it is slow to load

        out = np.full((len(x), self.known.class_count), 1e-6)  # keeps the log-loss finite
        if len(x):
            vote = KNeighborsClassifier(min(self.voters, len(self.x)), weights="distance")
            vote.fit(self.encode(self.x), self.known.labels)
            out[:, vote.classes_] += vote.predict_proba(self.encode(x))
        return out

    def predict(self, x: Floats) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def to_arrays(self) -> Arrays:
        return Network(_SIGMOID, self.encoder).to_arrays()


class NcaSettings(Schedule):
    widths: Widths = (500, 500, 2000, 30)
    finetune_rate: float = Field(0.5, gt=0)
    finetune_epochs: Epochs = 20
    finetune_batch_size: int = Field(100, ge=2, le=1000)
    reconstruction: float = Field(0.0, ge=0, le=1)  # ρ
    voters: int = Field(5, ge=1, le=200)  # the k of the nearest-neighbour classifier


class NcaFinetuning(NcaSettings, Stage):
    """Its parent is a stack of `BeliefLayer`. Reconstruction also uses unlabelled rows."""

    kind = "nca"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, known, size = np.asarray(problem.x), problem.supervision, self.finetune_batch_size
        labelled_classes(known, "NCA")
        encoder, decoder = self.unroll(parent)
        model = NearestCodes(encoder, x[known.rows], known, self.voters)
        labelled = endless(len(known.rows), size, streams.batches)
        any_rows = endless(len(x), size, streams.pairs)

        def train_epoch() -> None:
            for _ in range(cost.steps(len(known.rows), size)):
                batch, others = next(labelled), x[next(any_rows)] if decoder else x[:0]
                self.step(encoder, decoder, model.x[batch], known.labels[batch], others)

        best = self.best_epoch(model, train_epoch, problem.valid, progress)
        kept = Network.from_arrays(best.arrays, _SIGMOID).hidden
        predict = NearestCodes(kept, model.x, known, self.voters).predict
        return Outcome(best.arrays, best.metrics, best.plot_data, predict)

    def unroll(self, parent: Arrays) -> tuple[list[Layer], list[Layer]]:
        """The encoder and, if ρ > 0, its mirror image with weights of its own."""
        encoder = [layer.trainable_copy() for layer in Network.from_arrays(parent, _SIGMOID).hidden]
        decoder = [
            Layer(working_copy(layer.weights.T), np.array(parent[f"layer{depth}_visible"]))
            for depth, layer in enumerate(encoder if self.reconstruction else [], 1)
        ]
        return encoder, decoder[::-1]

    def step(
        self,
        encoder: list[Layer],
        decoder: list[Layer],
        x: Floats,
        labels: Integers,
        others: Floats,
    ) -> None:
        """One gradient step, with O computed on the labelled rows `x`, and E on `others`."""
        rate, share = self.finetune_rate, self.reconstruction
        decay = rate * self.finetune_decay
        values = _forward(encoder, np.concatenate((x, others)))
        change = rate * (1 - share) * nca_gradient(values[-1][: len(x)], labels)
        if decoder:
            decoded, first = _forward(decoder, values[-1][len(x) :]), decoder[0].weights.copy()
            missed = rate * share / len(others) * (others - sigmoid(decoded[-1]))
            change = np.concatenate((change, _backward(decoder, decoded, missed, decay) @ first))
        _backward(encoder, values, change, decay)

    def cost(self, shape: Shape) -> Cost:
        weights = cost.weight_count([shape.features, *self.widths])
        passes = (9 if self.reconstruction else 3) * shape.labels
        if shape.valid_rows:
            passes += shape.labels + shape.valid_rows
        rows = self.expected_epochs() * passes + 2 * shape.labels + shape.test_rows
        return Cost(cost.product_seconds(rows * weights), 4 * 6 * weights)


class DbnNca(NcaSettings, BeliefSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        return *self.layers(linear_top=True), NcaFinetuning.from_method(self)
