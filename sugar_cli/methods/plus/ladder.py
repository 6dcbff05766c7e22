"""The decoder of a Ladder network (Rasmus et al., 2015), which denoises the inputs.

It starts from the class probabilities and goes down the layers. At each it has a signal u from
above and, through a lateral connection, the encoder's noisy values z̃. It estimates the clean ones:

    ẑ = μ(u) + v(u)·(z̃ − μ(u)),    and the u of the layer below is V ẑ, normalised over the batch.

μ and v are learned for each unit. The loss is the mean squared error of the lowest ẑ alone.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.ladder_kernels import (
    gate,
    gate_backward,
    normalise,
    normalise_backward,
)
from sugar_cli.methods.compute.layers import backward, forward, weight_gradient

_FIRST_GATE = 0, 0, 0, 1, 0  # its output is zero, and its sigmoid is not flat


@dataclass(frozen=True)
class _DecoderLayer:
    """What back-propagation needs of one layer."""

    signal: Floats
    factors: Floats
    sigmoids: tuple[Floats, Floats]
    residual: Floats  # z̃ − μ
    gain: Floats  # v
    estimate: Floats


class Ladder:
    def __init__(self, sizes: list[int], dtype: np.dtype, random: np.random.Generator) -> None:
        """`sizes` are those of the inputs, the hidden layers and the classes."""
        self.weights = [
            random.normal(0, above**-0.5, (below, above)).astype(dtype)
            for below, above in pairwise(sizes)
        ]
        first = np.array(_FIRST_GATE, dtype)[:, None]
        self.gates = [np.tile(first, (2, 1, size)) for size in sizes]  # for μ, and for v

    def gradients(
        self, noisy: list[Floats], probabilities: Floats, clean: Floats, weight: float
    ) -> tuple[list[Floats], Floats, list[Floats]]:
        """The gradients of `weight` times the loss.

        They are for the `noisy` values, for `probabilities`, and for `weights` and `gates`.
        """
        layers = self._decode(noisy, probabilities)
        error = layers[0].estimate - clean
        error *= 2 * weight / error.size
        lateral, weights, gates = [], [], []
        for depth, (layer, own_gates) in enumerate(zip(layers, self.gates, strict=True)):
            lateral.append(np.multiply(layer.gain, error, out=layer.gain))
            through_gain = np.multiply(layer.residual, error, out=layer.residual)
            error -= lateral[-1]
            paths = zip((error, through_gain), layer.sigmoids, own_gates, strict=True)
            gates.append(np.array([gate_backward(e, layer.signal, s, a) for e, s, a in paths]))
            error += through_gain
            normalise_backward(error, layer.signal, layer.factors)
            if depth < len(self.weights):
                weights.append(weight_gradient(error, layers[depth + 1].estimate))
                error = backward(error, self.weights[depth])
        return lateral, error, [*weights, *gates]

    def _decode(self, noisy: list[Floats], probabilities: Floats) -> list[_DecoderLayer]:
        """The decoder's layers, lowest first."""
        layers: list[_DecoderLayer] = []
        for depth in reversed(range(len(noisy))):
            signal = (
                forward(layers[0].estimate, self.weights[depth]) if layers else probabilities.copy()
            )
            factors = normalise(signal)
            (estimate, first), (gain, second) = (gate(signal, a) for a in self.gates[depth])
            residual = noisy[depth] - estimate
            estimate += gain * residual
            layers.insert(
                0, _DecoderLayer(signal, factors, (first, second), residual, gain, estimate)
            )
        return layers
