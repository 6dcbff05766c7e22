"""One step of EmbedNN: gradient descent on a batch of labels and a batch of pairs together.

    mean over the labels of ℓ(f(x), y)  +  λ · mean over the anchors of Σ L(g(x_i), g(x_j), W_ij)

ℓ is the hinge loss, one class against the rest, or the log-loss. The embedding g is the output
(O), a hidden layer (I), a linear head on one (A), or a nonlinear head on each (ALL).
"""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.base import BatchSize, Problem, Settings, Streams, Units, Widths
from sugar_cli.methods.compute.products import combine_and_update, project
from sugar_cli.methods.embednn.inputs import input_layer
from sugar_cli.methods.embednn.pair_losses import PairLossName, pair_gradient
from sugar_cli.methods.embednn.pair_sources import PairBatch
from sugar_cli.methods.nn.activations import ACTIVATIONS, Activation, ActivationName, softmax
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.nn.network import Layer, Network

_SPREAD_PAIRS = 200  # random pairs, whose distances set the scale of the `mds` loss


class StepSettings(Settings):
    widths: Widths = (100,)
    activation: ActivationName = "tanh"
    batch_size: BatchSize = 10  # the number of labelled rows per step, and also of anchors
    class_loss: Literal["hinge", "log"] = "hinge"
    embed: Literal["nowhere", "output", "hidden", "auxiliary", "all"] = "output"
    embed_layer: int = Field(1, ge=1)  # the hidden layer that modes I and A embed
    head_units: Units = 50  # the hidden units of ALL's heads
    head_outputs: Units = 10
    average_heads: bool = False  # ALL's pair loss is the mean over its heads, not their sum
    pair_source: Literal["neighbours", "sequence", "given"] = "neighbours"
    pair_loss: PairLossName = "margin"
    pair_weight: float = Field(1.0, ge=0, le=1e6)  # λ
    margin: float = Field(3.0, gt=1e-6, le=1e6)  # m; the hinge's targets are √8 apart

    @model_validator(mode="after")
    def _layer_exists(self) -> Self:
        if self.embed_layer > len(self.widths):
            raise ValueError(f"embed_layer is past the last of the {len(self.widths)} `widths`")
        return self


class EmbeddingTrainer:
    """Trains `network` in place.

    With no labels it has no output layer, and with no `pairs` it is a plain network. `heads` maps a
    hidden layer's index, from 0, to the layers between it and its embedding g.
    """

    def __init__(
        self,
        settings: StepSettings,
        problem: Problem,
        pairs: Iterator[PairBatch] | None,
        streams: Streams,
    ) -> None:
        self.settings, self.known, self.pairs = settings, problem.supervision, pairs
        self.activation = activation = ACTIVATIONS[settings.activation]
        self.labelled = endless(len(self.known.rows), settings.batch_size, streams.batches)

        def layers(*sizes: int) -> list[Layer]:
            return [
                Layer.random(sizes[i], sizes[i + 1], activation.gain, streams.weights)
                for i in range(len(sizes) - 1)
            ]

        widths, classes = settings.widths, self.known.class_count
        self.network = Network(activation, layers(problem.x.shape[1], *widths))
        if len(self.known.rows):
            self.network.output = Layer.random(widths[-1], classes, 1, streams.weights)
        self.input = input_layer(problem.x, self.network.hidden[0])

        self.heads: dict[int, list[Layer]] = {}
        chosen = settings.embed_layer - 1
        if pairs and settings.embed == "hidden":
            self.heads[chosen] = []
        elif pairs and settings.embed == "auxiliary":
            self.heads[chosen] = layers(widths[chosen], settings.head_outputs)
        elif pairs and settings.embed == "all":
            for depth, units in enumerate(widths):
                self.heads[depth] = layers(units, settings.head_units, settings.head_outputs)
        self.pair_weight = settings.pair_weight
        if settings.average_heads and self.heads:
            self.pair_weight /= len(self.heads)
        if pairs and settings.pair_loss == "mds":
            ends = streams.noise.integers(problem.x.shape[0], size=(2, _SPREAD_PAIRS))
            gaps = self.input.take(ends[0]) - self.input.take(ends[1])
            self.spread = float(np.sqrt(np.vecdot(gaps, gaps).mean())) or 1

    def step(self, rate: float) -> None:
        settings, network, activation = self.settings, self.network, self.activation
        batch = next(self.labelled)
        rows, count = self.known.rows[batch], len(batch)
        if pairs := next(self.pairs) if self.pairs else None:
            rows = np.concatenate((rows, pairs.rows))
        lengths = self._lengths(pairs) if pairs and settings.pair_loss == "mds" else None

        # The errors below include the factor −rate, so they are updates and not gradients.
        def pair_error(f: Floats) -> Floats:
            assert pairs
            error = pair_gradient(settings.pair_loss, f, pairs, settings.margin, lengths)
            error *= -rate * self.pair_weight / settings.batch_size
            return error

        codes = [activation.forward(self.input.forward(rows), network.hidden[0].bias)]
        for layer in network.hidden[1:]:
            codes.append(activation.forward(project(codes[-1], layer.weights), layer.bias))

        if network.output:
            scores = _forward(network.output, codes[-1])
            error = np.zeros_like(scores)
            if settings.class_loss == "log":
                softmax(scores)
            error[:count] = self._class_gradient(scores[:count], self.known.labels[batch])
            error *= -rate / count
            if pairs and settings.embed == "output":
                f = scores[count:]
                on_f = pair_error(f)
                if settings.class_loss == "log":
                    on_f = f * (on_f - np.vecdot(on_f, f)[:, None])
                error[count:] = on_f
            error = _backward(network.output, codes[-1], error)
        else:
            error = np.zeros_like(codes[-1])

        for depth in reversed(range(len(codes))):
            if (head := self.heads.get(depth)) is not None:
                inputs = _head_forward(head, codes[depth][count:], activation)
                error[count:] += _head_backward(head, inputs, pair_error(inputs.pop()), activation)
            layer = network.hidden[depth]
            activation.backward(error, codes[depth], layer.bias)
            if depth:
                error = combine_and_update(layer.weights, error, codes[depth - 1])
        self.input.update(error)

    def _class_gradient(self, outputs: Floats, labels: Integers) -> Floats:
        own = labels[:, None] == np.arange(outputs.shape[1])
        if self.settings.class_loss == "log":
            return outputs - own
        targets = np.where(own, 1.0, -1.0)
        return -targets * (targets * outputs < 1)

    def _lengths(self, pairs: PairBatch) -> Floats:
        """The target distance δ of each pair, for the `mds` loss.

        It is the distance in the input, scaled so that random rows are m apart. A pair that the
        user gave has the target 0 if it is similar, and m if not.
        """
        margin = np.float32(self.settings.margin)
        if self.settings.pair_source == "given":
            return margin * ~pairs.similar
        gaps = pairs.signs @ self.input.take(pairs.rows)
        return np.sqrt(np.vecdot(gaps, gaps)) * (margin / self.spread)


def _forward(layer: Layer, below: Floats) -> Floats:
    out = project(below, layer.weights)
    out += layer.bias
    return out


def _backward(layer: Layer, below: Floats, error: Floats) -> Floats:
    """Update the layer, and return the error with respect to its input."""
    layer.bias += error.sum(axis=0)
    return combine_and_update(layer.weights, error, below)


def _head_forward(head: list[Layer], codes: Floats, activation: Activation) -> list[Floats]:
    """Each layer's input, and then the output. The last layer is linear."""
    inputs = [codes]
    for layer in head:
        out = _forward(layer, inputs[-1])
        inputs.append(out if layer is head[-1] else activation.apply(out))
    return inputs


def _head_backward(
    head: list[Layer], inputs: list[Floats], error: Floats, activation: Activation
) -> Floats:
    for layer, below in zip(reversed(head), reversed(inputs), strict=True):
        error = _backward(layer, below, error)
        if layer is not head[0]:
            error *= activation.slope(below)
    return error
