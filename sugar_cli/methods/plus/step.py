"""One step of sugar-plus. With x̃ a noisy copy of the row x, u its code and q its class target:

    cross-entropy(q, softmax(x̃)) + pair_weight · pair losses(u) + reconstruction · loss(x, x̂)

The decoder mirrors the encoder and shares its weights. The noise is masking, followed by an
adversarial step up the gradient of the first term (Goodfellow et al., 2015). Back-propagation
treats that step as a constant.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.methods.base import Streams
from sugar_cli.methods.nn.activations import RELU, sigmoid, softmax
from sugar_cli.methods.nn.adam import Adam
from sugar_cli.methods.nn.network import Layer
from sugar_cli.methods.plus.fields import FieldPenalty, correlated_fields
from sugar_cli.methods.plus.losses import contrast_gradient, given_pair_gradient
from sugar_cli.methods.plus.network import PlusNetwork, raised, unit_rows
from sugar_cli.methods.plus.settings import ResolvedSettings, row_spread

WEIGHT_DECAY = 0.02
_LARGEST_LOG_EXPONENT = 3.0
_GIVEN_PAIR_WEIGHT = 3  # relative to the contrastive loss, whose pairs are mostly guesses


@dataclass(frozen=True)
class Batch:
    """`rows` ends with the given pairs, two rows each. `alike` covers the rows before them.

    `weights` is a column of each row's weight in the class loss, or None if they are equal.
    """

    rows: Integers
    alike: Floats
    similar: Booleans
    targets: Floats | None = None
    weights: Floats | None = None


class PlusTrainer:
    def __init__(
        self, settings: ResolvedSettings, x: Floats, classes: int, streams: Streams
    ) -> None:
        self.settings, self.x, self.noise = settings, x, streams.noise
        sizes = x.shape[1], *settings.widths
        hidden = [_layer(*shape, x.dtype, streams.weights) for shape in pairwise(sizes)]
        output = _layer(sizes[-1], classes, x.dtype, streams.weights) if classes else None
        self.network = PlusNetwork(RELU, hidden, output)
        self.layers = [*hidden, output] if output else hidden
        self.decoder_biases = [np.zeros(size, x.dtype) for size in sizes[:-1]]
        self.log_exponent = np.zeros(1, x.dtype)
        self.penalty = None
        if 0 < settings.field < x.shape[1]:
            fields = correlated_fields(x, sizes[1], settings.field, streams.weights)
            self.penalty = FieldPenalty(hidden[0].weights, fields)
        self.radius = settings.adversarial * row_spread(x)
        self.optimisers = [
            *(Adam(layer.weights, WEIGHT_DECAY) for layer in self.layers),
            *(Adam(layer.bias) for layer in self.layers),
            *map(Adam, self.decoder_biases),
        ]
        self.exponent_optimiser = Adam(self.log_exponent)

    def step(self, batch: Batch, rate: float) -> None:
        clean, logs = self.x[batch.rows], None
        if self.settings.learn_exponent and batch.targets is not None:
            clean, logs = raised(clean, self.network.exponent)
        kept = self._kept(clean) if self.settings.masking else clean.dtype.type(1)
        noisy = clean * kept
        if batch.targets is not None and (self.radius or logs is not None):
            slope = self.input_gradient(noisy, batch.targets)
            if logs is not None:
                self._move_exponent(np.vdot(slope, clean * kept * logs) / len(clean), rate)
            noisy += self.radius * unit_rows(slope)[0]
        gradients = self.gradients(noisy, clean, batch)
        for optimiser, gradient in zip(self.optimisers, gradients, strict=True):
            optimiser.step(gradient, rate)
        if self.penalty:
            self.penalty.step(rate)

    def input_gradient(self, x: Floats, targets: Floats) -> Floats:
        """The gradient of each row's cross-entropy with respect to that row."""
        values = self._forward(x)
        error = softmax(self.layers[-1](values[-1])) - targets
        for layer, below in zip(self.layers[:0:-1], values[:0:-1], strict=True):
            error = error @ layer.weights
            error *= below > 0
        return error @ self.layers[0].weights

    def gradients(self, noisy: Floats, clean: Floats, batch: Batch) -> list[Floats]:
        """The gradients of the whole loss, in the order of `optimisers`."""
        network, values = self.network, self._forward(noisy)
        error, tied, decoder_biases = self._decoder_gradients(values[-1], clean)
        if self.settings.pair_weight:
            error += self.settings.pair_weight * _pair_gradient(values[-1], batch)
        weights, biases = [], []
        if network.output:
            wrong = (softmax(network.output(values[-1])) - batch.targets) / len(noisy)
            if batch.weights is not None:
                wrong *= batch.weights
            weights, biases = [wrong.T @ values[-1]], [wrong.sum(axis=0)]
            error += wrong @ network.output.weights
        for depth in reversed(range(len(network.hidden))):
            error *= values[depth + 1] > 0
            weights.insert(0, error.T @ values[depth])
            biases.insert(0, error.sum(axis=0))
            if depth:
                error = error @ network.hidden[depth].weights
        for gradient, part in zip(weights, tied, strict=False):
            gradient += part
        return [*weights, *biases, *decoder_biases]

    def _forward(self, x: Floats) -> list[Floats]:
        values = [x]
        for layer in self.network.hidden:
            values.append(RELU.apply(layer(values[-1])))
        return values

    def _decoder_gradients(
        self, codes: Floats, clean: Floats
    ) -> tuple[Floats, list[Floats], list[Floats]]:
        """The reconstruction loss's gradients for the codes, the weights and the decoder biases."""
        if not self.settings.reconstruction:
            return np.zeros_like(codes), [], list(map(np.zeros_like, self.decoder_biases))
        hidden, values = self.network.hidden, [codes]
        for depth in reversed(range(len(hidden))):
            out = values[0] @ hidden[depth].weights
            out += self.decoder_biases[depth]
            values.insert(0, RELU.apply(out) if depth else out)
        # Cross-entropy after a sigmoid, and half the squared error without one, have this gradient.
        error = (sigmoid(values[0]) if self.settings.decoder == "sigmoid" else values[0]) - clean
        error *= self.settings.reconstruction / len(clean)
        weights, biases = [], []
        for depth, layer in enumerate(hidden):
            if depth:
                error *= values[depth] > 0
            weights.append(values[depth + 1].T @ error)
            biases.append(error.sum(axis=0))
            error = error @ layer.weights.T
        return error, weights, biases

    def _kept(self, x: Floats) -> Floats:
        """A mask that is zero for dropped inputs, and scales up the others to keep the mean."""
        limit = int(256 * self.settings.masking)
        draws = np.frombuffer(self.noise.bytes(x.size), np.uint8).reshape(x.shape)
        return (draws >= limit) * x.dtype.type(256 / (256 - limit))

    def _move_exponent(self, gradient: float, rate: float) -> None:
        self.exponent_optimiser.step(np.array([gradient], self.x.dtype), rate)
        np.clip(self.log_exponent, -1, _LARGEST_LOG_EXPONENT, out=self.log_exponent)
        self.network.exponent = float(np.exp(self.log_exponent[0]))


def _layer(inputs: int, units: int, dtype: np.dtype, random: np.random.Generator) -> Layer:
    weights = random.normal(0, inputs**-0.5, (units, inputs))
    return Layer(weights.astype(dtype), np.zeros(units, dtype))


def _pair_gradient(codes: Floats, batch: Batch) -> Floats:
    directions, lengths = unit_rows(codes)
    error, free = np.zeros_like(codes), len(batch.alike)
    if free:
        error[:free] = contrast_gradient(directions[:free], batch.alike)
    if len(batch.similar):
        error[free:] = _GIVEN_PAIR_WEIGHT * given_pair_gradient(directions[free:], batch.similar)
    error -= directions * np.vecdot(directions, error)[:, None]
    return error / lengths
