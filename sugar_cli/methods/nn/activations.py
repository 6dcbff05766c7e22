"""Activation functions, with their derivatives written in terms of their output z."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.products import activate, activate_backward

ActivationName: TypeAlias = Literal["sigmoid", "tanh"]


def sigmoid(values: Floats) -> Floats:
    """In place. Computing it with tanh is vectorised, and avoids overflow and denormals."""
    values *= 0.5
    np.tanh(values, out=values)
    values *= 0.5
    values += 0.5
    return values


def softmax(scores: Floats) -> Floats:
    """In place, along each row."""
    scores -= scores.max(axis=1, keepdims=True)
    # Smaller probabilities would become slow, denormal numbers during back-propagation.
    np.maximum(scores, -30, out=scores)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Floats], Floats]  # the function s, applied in place
    slope: Callable[[Floats], Floats]  # s′
    bend: Callable[[Floats], Floats]  # s″ / s′
    gain: float  # scales the initial weights (Glorot and Bengio, 2010)

    def forward(self, values: Floats, bias: Floats) -> Floats:
        """s(values + bias), in place. Like `backward`, it is compiled, and not for ReLU."""
        assert self is not RELU
        return activate(values, bias, logistic=self.apply is sigmoid)

    def backward(self, error: Floats, codes: Floats, bias: Floats) -> Floats:
        """Multiplies an update of the `codes` by s′, and applies it to the `bias`, in place."""
        assert self is not RELU
        return activate_backward(error, codes, bias, logistic=self.apply is sigmoid)


# Only sugar-plus uses ReLU. The papers' methods need bounded codes.
RELU = Activation(lambda h: np.maximum(h, 0, out=h), np.sign, np.zeros_like, gain=1)
ACTIVATIONS: dict[ActivationName, Activation] = {
    "sigmoid": Activation(sigmoid, lambda z: z - z * z, lambda z: 1 - 2 * z, gain=4),
    "tanh": Activation(lambda h: np.tanh(h, out=h), lambda z: 1 - z * z, lambda z: -2 * z, gain=1),
}
