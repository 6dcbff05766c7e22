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
    normalise,
    through_gate,
    through_normalise,
)
from sugar_cli.methods.compute.layers import backward, forward, weight_gradient

_FIRST_GATE = 0, 0, 0, 1, 0  # its output is zero, and its sigmoid is not flat


@dataclass(frozen=True)
class _Rung:
    """What back-propagation needs of one layer."""

    signal: Floats
    factors: Floats
    sigmoids: tuple[Floats, Floats]
    departure: Floats  # z̃ − μ
    trust: Floats  # v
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
        rungs = self._descend(noisy, probabilities)
        error = rungs[0].estimate - clean
        error *= 2 * weight / error.size
        lateral, weights, gates = [], [], []
        for depth, (rung, own_gates) in enumerate(zip(rungs, self.gates, strict=True)):
            lateral.append(np.multiply(rung.trust, error, out=rung.trust))
            through_trust = np.multiply(rung.departure, error, out=rung.departure)
            error -= lateral[-1]
            paths = zip((error, through_trust), rung.sigmoids, own_gates, strict=True)
            gates.append(np.array([through_gate(e, rung.signal, s, a) for e, s, a in paths]))
            error += through_trust
            through_normalise(error, rung.signal, rung.factors)
            if depth < len(self.weights):
                weights.append(weight_gradient(error, rungs[depth + 1].estimate))
                error = backward(error, self.weights[depth])
        return lateral, error, [*weights, *gates]

    def _descend(self, noisy: list[Floats], probabilities: Floats) -> list[_Rung]:
        """The rungs, lowest first."""
        rungs: list[_Rung] = []
        for depth in reversed(range(len(noisy))):
            signal = (
                forward(rungs[0].estimate, self.weights[depth]) if rungs else probabilities.copy()
            )
            factors = normalise(signal)
            (estimate, first), (trust, second) = (gate(signal, a) for a in self.gates[depth])
            departure = noisy[depth] - estimate
            estimate += trust * departure
            rungs.insert(0, _Rung(signal, factors, (first, second), departure, trust, estimate))
        return rungs
