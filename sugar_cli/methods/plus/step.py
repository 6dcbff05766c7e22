"""One step of sugar-plus. With x̃ a noisy copy of the row x, u its code and q its class target:

    cross-entropy(q, softmax(x̃)) + pair_weight · pair losses(u)

The noise is a warp, masking, and then an adversarial step up the gradient of the first term
(Goodfellow et al., 2015). Back-propagation treats that step as a constant.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.layers import NOTHING, backward, forward, weight_gradient
from sugar_cli.methods.compute.row_kernels import (
    adversarial_step,
    column_sums,
    cross_entropy_gradient,
    l2_normalise,
    l2_normalise_backward,
    masked,
    powers,
)
from sugar_cli.methods.nn.activations import RELU, softmax
from sugar_cli.methods.nn.adam import Adam
from sugar_cli.methods.nn.network import Layer
from sugar_cli.methods.plus.column_map import column_map
from sugar_cli.methods.plus.components import component_axes
from sugar_cli.methods.plus.fields import FieldPenalty, correlated_fields
from sugar_cli.methods.plus.losses import contrastive_loss_gradient, given_pair_gradient
from sugar_cli.methods.plus.network import PlusNetwork, raised
from sugar_cli.methods.plus.settings import ResolvedSettings, row_spread
from sugar_cli.methods.plus.warps import Warps

_LARGEST_LOG_EXPONENT = 3.0
# With a learned exponent, the adversarial step grows over this many steps. Until the exponent has
# suppressed an image's background, a full step can hide the difference between classes.
_GROWING_STEPS = 250
_GIVEN_PAIR_WEIGHT = 3  # relative to the contrastive loss, whose pairs are mostly pseudo-labelled


@dataclass(frozen=True)
class Batch:
    """`rows` ends with the given pairs, two rows each. `affinity` covers the rows before them,
    and is symmetric.

    `weights` is a column of each row's weight in the class loss, or None if they are equal.
    """

    rows: Integers
    affinity: Floats
    similar: Booleans
    targets: Floats | None = None
    weights: Floats | None = None


class PlusTrainer:
    least_gradient = 1e-6  # a row whose gradient is below this takes a shorter adversarial step

    def __init__(
        self, settings: ResolvedSettings, x: Floats, classes: int, streams: Streams
    ) -> None:
        self.settings, self.x, self.noise = settings, x, streams.noise
        self.axes = None
        if settings.input_components:
            self.axes = component_axes(x, settings.input_components, streams.weights)
        sizes = x.shape[1] if self.axes is None else len(self.axes), *settings.widths
        hidden = [_layer(*shape, x.dtype, streams.weights) for shape in pairwise(sizes)]
        output = _layer(sizes[-1], classes, x.dtype, streams.weights) if classes else None
        self.network = PlusNetwork(RELU, hidden, output)
        self.layers = [*hidden, output] if output else hidden
        self.log_exponent = np.zeros(1, x.dtype)
        self.penalty = None
        if 0 < settings.field < x.shape[1]:
            fields = correlated_fields(x, sizes[1], settings.field, streams.weights)
            self.penalty = FieldPenalty(hidden[0].weights, fields)
        self.warps = None
        if settings.warp and (layout := column_map(x)):
            self.warps = Warps(layout, x.shape[1], settings.warp, streams.noise)
        self.radius = settings.adversarial * row_spread(x)
        self.optimisers = [
            *(Adam(layer.weights, settings.decay) for layer in self.layers),
            *(Adam(layer.bias) for layer in self.layers),
        ]
        self.exponent_optimiser = Adam(self.log_exponent)

    def step(self, batch: Batch, rate: float) -> None:
        clean, logs = self.warped(batch.rows), None
        if self.settings.learn_exponent and batch.targets is not None:
            clean, logs = self._raised(clean)
        corrupted = self.corrupted(clean)
        noisy = self.inputs(corrupted)
        if batch.targets is not None and self.radius:
            grown = 1 if logs is None else min(1, self.exponent_optimiser.steps / _GROWING_STEPS)
            by_input = self.input_gradient(noisy, batch.targets)
            noisy = adversarial_step(noisy, by_input, grown * self.radius, self.least_gradient)
        gradients, by_sums = self.gradients(noisy, batch)
        if logs is not None:
            slopes = forward(self.inputs(corrupted * logs), self.layers[0].weights)
            self._move_exponent(float(np.vdot(by_sums, slopes)), rate)
        for optimiser, gradient in zip(self.optimisers, gradients, strict=True):
            optimiser.step(gradient, rate)
        if self.penalty:
            self.penalty.step(rate)

    def finish(self) -> None:
        """Makes `network` ready for use. Here it always is."""

    def inputs(self, rows: Floats) -> Floats:
        """What the first layer reads: the rows themselves, or their components."""
        return rows if self.axes is None else rows @ self.axes.T

    def warped(self, rows: Integers) -> Floats:
        x = self.x.take(rows, axis=0)
        return self.warps(x) if self.warps else x

    def corrupted(self, clean: Floats) -> Floats:
        if not self.settings.masking:
            return clean
        draws = np.frombuffer(self.noise.bytes(clean.size), np.uint8)
        return masked(clean, draws, int(256 * self.settings.masking))

    def probabilities(self, rows: Integers) -> Floats:
        """The network's prediction for some training rows, with no noise."""
        return softmax(self.clean_scores(self.clean_rows(rows)))

    def predictor(self, batch_rows: Integers) -> Callable[[Integers], Floats]:
        """`probabilities`, for any of the rows of one batch."""
        return self.probabilities

    def clean_rows(self, rows: Integers) -> Floats:
        x = self.x.take(rows, axis=0)
        return self.inputs(x if self.network.exponent == 1 else self._raised(x)[0])

    def clean_scores(self, x: Floats) -> Floats:
        return self._scores(self._forward(x)[-1])

    def input_gradient(self, x: Floats, targets: Floats) -> Floats:
        """The gradient of each row's cross-entropy with respect to that row."""
        values = self._forward(x)
        error = cross_entropy_gradient(self._scores(values[-1]), targets, 1.0)
        for layer, below in zip(self.layers[:0:-1], values[:0:-1], strict=True):
            error = backward(error, layer.weights, below)
        return backward(error, self.layers[0].weights)

    def gradients(self, noisy: Floats, batch: Batch) -> tuple[list[Floats], Floats]:
        """The whole loss's gradients: for the `optimisers`, and by the first layer's sums."""
        hidden, output, values = self.network.hidden, self.network.output, self._forward(noisy)
        codes, error = values[-1], NOTHING
        if self.settings.pair_weight:
            error = pair_gradient(codes, batch, self.settings.pair_weight)
        weights, biases = [], []
        if output and batch.targets is not None:
            output_error = cross_entropy_gradient(
                self._scores(codes), batch.targets, 1 / len(noisy)
            )
            if batch.weights is not None:
                output_error *= batch.weights
            weights, biases = [weight_gradient(output_error, codes)], [column_sums(output_error)]
            error = backward(output_error, output.weights, codes, error)
        else:
            error *= codes > 0
        for depth in reversed(range(len(hidden))):
            weights.insert(0, weight_gradient(error, values[depth]))
            biases.insert(0, column_sums(error))
            if depth:
                error = backward(error, hidden[depth].weights, values[depth])
        return [*weights, *biases], error

    def _raised(self, x: Floats) -> tuple[Floats, Floats]:
        return (powers if x.dtype == np.float32 else raised)(x, self.network.exponent)

    def _forward(self, x: Floats) -> list[Floats]:
        values = [x]
        for layer in self.network.hidden:
            values.append(forward(values[-1], layer.weights, layer.bias, relu=True))
        return values

    def _scores(self, codes: Floats) -> Floats:
        return forward(codes, self.layers[-1].weights, self.layers[-1].bias)

    def _move_exponent(self, gradient: float, rate: float) -> None:
        self.exponent_optimiser.step(np.array([gradient], self.x.dtype), rate)
        np.clip(self.log_exponent, -1, _LARGEST_LOG_EXPONENT, out=self.log_exponent)
        self.network.exponent = float(np.exp(self.log_exponent[0]))


def _layer(inputs: int, units: int, dtype: np.dtype, random: np.random.Generator) -> Layer:
    weights = random.normal(0, inputs**-0.5, (units, inputs))
    return Layer(weights.astype(dtype), np.zeros(units, dtype))


def pair_gradient(codes: Floats, batch: Batch, weight: float) -> Floats:
    units, factors = l2_normalise(codes)
    free = len(batch.affinity)
    error = contrastive_loss_gradient(units[:free], batch.affinity)
    if len(batch.similar):
        given = _GIVEN_PAIR_WEIGHT * given_pair_gradient(units[free:], batch.similar)
        error = np.concatenate((error, given))
    return l2_normalise_backward(error, units, factors, weight)
