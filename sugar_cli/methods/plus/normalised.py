"""The step of sugar-plus with batch normalisation (Ioffe and Szegedy, 2015).

With N the normalisation of each unit over the batch, and ε Gaussian noise, a hidden layer computes

    z̃ = N(W h) + ε,    and then max(0, z̃ + b).

Normalised units cannot outgrow their noise, so the noise keeps its effect however long the training
is. The finished network has the normalisation folded into its weights, and is a plain one.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.layers import NOTHING, backward, forward, weight_gradient
from sugar_cli.methods.compute.norm_kernels import normalise, normalise_backward, rectified
from sugar_cli.methods.compute.row_kernels import column_sums, cross_entropy_gradient
from sugar_cli.methods.plus.settings import ResolvedSettings
from sugar_cli.methods.plus.step import Batch, PlusTrainer, pair_gradient

_NOISE_POOL = 2**20
_FOLDING_ROWS = 10_000


@dataclass(frozen=True)
class _Activations:
    """One hidden layer's values for a batch."""

    below: Floats  # h
    normal: Floats  # N(W h)
    factors: Floats  # by which N multiplied each unit


class GaussianNoise:
    """Random slices of one pool of draws, since fresh draws would take a fifth of a step's time."""

    def __init__(self, size: float, dtype: np.dtype, random: np.random.Generator) -> None:
        self.size, self.random, self.pool = size, random, np.empty(0, dtype)

    def added_to(self, values: Floats) -> Floats:
        if not self.size:
            return values
        if len(self.pool) < 2 * values.size:
            draws = self.random.normal(0, self.size, max(_NOISE_POOL, 2 * values.size))
            self.pool = draws.astype(self.pool.dtype)
        start = self.random.integers(len(self.pool) - values.size)
        return values + self.pool[start : start + values.size].reshape(values.shape)


class NormalisedTrainer(PlusTrainer):
    """It trains `layers`. `network` is a copy of them, which `finish` brings up to date."""

    least_gradient = 1e-15  # after a long training, most rows have tiny gradients

    def __init__(
        self, settings: ResolvedSettings, x: Floats, classes: int, streams: Streams
    ) -> None:
        super().__init__(settings, x, classes, streams)
        *self.hidden, self.output = self.layers
        self.network = deepcopy(self.network)
        self.gaussian = GaussianNoise(settings.layer_noise, x.dtype, streams.noise)

    def finish(self) -> None:
        """Folds the normalisation of clean rows, and any principal axes, into the weights."""
        values = self.clean_rows(np.arange(0, len(self.x), -(-len(self.x) // _FOLDING_ROWS)))
        for layer, folded in zip(self.hidden, self.network.hidden, strict=True):
            sums = forward(values, layer.weights)
            means = sums.mean(axis=0)
            factors = normalise(sums)
            folded.weights = factors[:, None] * layer.weights
            folded.bias = layer.bias - means * factors
            values = rectified(sums, layer.bias)
        if self.axes is not None:
            self.network.hidden[0].weights = self.network.hidden[0].weights @ self.axes
        self.network.output = deepcopy(self.output)

    def predictor(self, batch_rows: Integers) -> Callable[[Integers], Floats]:
        """The whole batch is predicted at once, since a few rows cannot be normalised."""
        whole, order = cache(lambda: self.probabilities(batch_rows)), np.argsort(batch_rows)
        return lambda rows: whole()[order[np.searchsorted(batch_rows, rows, sorter=order)]]

    def clean_scores(self, x: Floats) -> Floats:
        return self._scores(self._activations(x, noisy=False)[1])

    def input_gradient(self, x: Floats, targets: Floats) -> Floats:
        """As the base class's, with the batch's means and variances taken as constants."""
        activations, codes = self._activations(x)
        error = cross_entropy_gradient(self._scores(codes), targets, 1.0)
        # A row's errors sum to 0. That restores the one that is lost to rounding near 1.
        error[np.arange(len(x)), targets.argmax(axis=1)] -= error.sum(axis=1)
        error = backward(error, self.output.weights, codes)
        for depth, layer in reversed(list(enumerate(activations))):
            error *= layer.factors
            error = backward(error, self.hidden[depth].weights, layer.below if depth else NOTHING)
        return error

    def gradients(self, noisy: Floats, batch: Batch) -> tuple[list[Floats], Floats]:
        assert batch.targets is not None
        activations, codes = self._activations(noisy)
        error = cross_entropy_gradient(self._scores(codes), batch.targets, 1 / len(noisy))
        if batch.weights is not None:
            error *= batch.weights
        pairs = NOTHING
        if self.settings.pair_weight:
            pairs = pair_gradient(codes, batch, self.settings.pair_weight)
        weights, biases = [weight_gradient(error, codes)], [column_sums(error)]
        error = backward(error, self.output.weights, codes, pairs)
        for depth, layer in reversed(list(enumerate(activations))):
            biases.insert(0, column_sums(error))
            normalise_backward(error, layer.normal, layer.factors)
            weights.insert(0, weight_gradient(error, layer.below))
            if depth:
                error = backward(error, self.hidden[depth].weights, layer.below)
        return [*weights, *biases], error

    def _activations(self, values: Floats, noisy: bool = True) -> tuple[list[_Activations], Floats]:
        """Each hidden layer's activations, and the codes, which are the last layer's outputs."""
        activations = []
        for layer in self.hidden:
            sums = forward(values, layer.weights)
            factors = normalise(sums)
            activations.append(_Activations(values, sums, factors))
            values = rectified(self.gaussian.added_to(sums) if noisy else sums, layer.bias)
        return activations, values
