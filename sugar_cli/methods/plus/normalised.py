"""The step of sugar-plus with batch normalisation (Ioffe and Szegedy, 2015).

With N the normalisation of each unit over the batch, and ε Gaussian noise, a layer computes

    z̃ = N(W h) + ε,    and then max(0, z̃ + b), or for the classes softmax(g·(z̃ + b)).

Normalised units cannot outgrow their noise, so the noise keeps its effect however long the training
is. The finished network has the normalisation folded into its weights, and is a plain one.
"""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.ladder_kernels import normalise, rectified, through_normalise
from sugar_cli.methods.compute.layers import NOTHING, backward, forward, weight_gradient
from sugar_cli.methods.compute.row_kernels import class_error, column_sums
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.nn.adam import Adam
from sugar_cli.methods.plus.ladder import Ladder
from sugar_cli.methods.plus.settings import ResolvedSettings
from sugar_cli.methods.plus.step import WEIGHT_DECAY, Batch, PlusTrainer, pair_gradient

_NOISE_POOL = 2**20
_FOLDING_ROWS = 10_000


@dataclass(frozen=True)
class _Level:
    """One layer's values for a batch."""

    below: Floats  # h
    normal: Floats  # N(W h)
    factors: Floats  # by which N multiplied each unit
    noisy: Floats  # z̃


class GaussianNoise:
    """Stretches of one pool of draws, since fresh draws would take a fifth of a step's time."""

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

    def __init__(
        self, settings: ResolvedSettings, x: Floats, classes: int, streams: Streams
    ) -> None:
        super().__init__(settings, x, classes, streams)
        self.network = deepcopy(self.network)
        self.gaussian = GaussianNoise(settings.layer_noise, x.dtype, streams.noise)
        self.gains = np.ones(classes, x.dtype)
        self.optimisers.append(Adam(self.gains))
        self.ladder = None
        if settings.denoising:
            self.ladder = Ladder([x.shape[1], *settings.widths, classes], x.dtype, streams.weights)
            self.optimisers += [Adam(weights, WEIGHT_DECAY) for weights in self.ladder.weights]
            self.optimisers += map(Adam, self.ladder.gates)

    def finish(self) -> None:
        """Folds in the means and variances that the units have on clean rows."""
        values = self.clean_rows(np.arange(0, len(self.x), -(-len(self.x) // _FOLDING_ROWS)))
        folded_layers = [*self.network.hidden, self.network.output]
        for layer, folded in zip(self.layers, folded_layers, strict=True):
            assert folded
            sums = forward(values, layer.weights)
            means = sums.mean(axis=0)
            factors = normalise(sums)
            gains = self.gains if layer is self.layers[-1] else np.ones_like(factors)
            folded.weights = (gains * factors)[:, None] * layer.weights
            folded.bias = gains * (layer.bias - means * factors)
            values = rectified(sums, layer.bias)

    def corrupted(self, clean: Floats) -> Floats:
        return self.gaussian.added_to(super().corrupted(clean))

    def clean_scores(self, x: Floats) -> Floats:
        return self._class_scores(self._levels(x, noisy=False))

    def input_gradient(self, x: Floats, targets: Floats) -> Floats:
        """As the base class's, with the batch's means and variances taken as constants."""
        levels = self._levels(x)
        error = class_error(self._class_scores(levels), targets, 1.0) * self.gains
        for depth in reversed(range(len(levels))):
            error *= levels[depth].factors
            below = levels[depth].below if depth else NOTHING
            error = backward(error, self.layers[depth].weights, below)
        return error

    def gradients(self, noisy: Floats, clean: Floats, batch: Batch) -> list[Floats]:
        assert batch.targets is not None
        levels = self._levels(noisy)
        probabilities = softmax(self._class_scores(levels))
        error = (probabilities - batch.targets) / len(noisy)
        if batch.weights is not None:
            error *= batch.weights
        lateral: list[Floats] = []
        decoder: list[Floats] = []
        if self.ladder:
            values = [noisy, *(level.noisy for level in levels)]
            (_, *lateral), above, decoder = self.ladder.gradients(
                values, probabilities, clean, self.settings.denoising
            )
            error += probabilities * (above - np.vecdot(above, probabilities)[:, None])
        gains = column_sums(error * (levels[-1].noisy + self.layers[-1].bias))
        error *= self.gains
        pairs = NOTHING
        if self.settings.pair_weight:
            pairs = pair_gradient(levels[-1].below, batch, self.settings.pair_weight)
        weights: list[Floats] = []
        biases: list[Floats] = []
        for depth, level in reversed(list(enumerate(levels))):
            biases.insert(0, column_sums(error))
            if lateral:
                error += lateral[depth]
            through_normalise(error, level.normal, level.factors)
            weights.insert(0, weight_gradient(error, level.below))
            if depth:
                error = backward(error, self.layers[depth].weights, level.below, pairs)
                pairs = NOTHING
        return [*weights, *biases, gains, *decoder]

    def _levels(self, values: Floats, noisy: bool = True) -> list[_Level]:
        levels: list[_Level] = []
        for depth, layer in enumerate(self.layers):
            if depth:
                values = rectified(levels[-1].noisy, self.layers[depth - 1].bias)
            sums = forward(values, layer.weights)
            factors = normalise(sums)
            levels.append(
                _Level(values, sums, factors, self.gaussian.added_to(sums) if noisy else sums)
            )
        return levels

    def _class_scores(self, levels: list[_Level]) -> Floats:
        return self.gains * (levels[-1].noisy + self.layers[-1].bias)
