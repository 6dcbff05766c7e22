"""A stack of encoders, z = s(Wx + b) (Eq. 1), and the logistic output layer on top of it."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.methods.compute.products import working_copy
from sugar_cli.methods.nn.activations import Activation, softmax
from sugar_cli.methods.nn.batches import map_blocks
from sugar_cli.methods.table_method import TrainedModel


@dataclass
class Layer:
    weights: Floats  # K × D
    bias: Floats  # K

    @classmethod
    def random(cls, inputs: int, units: int, gain: float, random: np.random.Generator) -> "Layer":
        """Uniform in ±gain·√(6/(D + K)). The paper's footnote 3 misplaces the root."""
        bound = gain * np.sqrt(6 / (inputs + units))
        weights = random.uniform(-bound, bound, (units, inputs))
        return cls(working_copy(weights), np.zeros(units, np.float32))

    def trainable_copy(self) -> "Layer":
        return Layer(working_copy(self.weights), np.array(self.bias))

    def __call__(self, x: Floats) -> Floats:
        out = x @ self.weights.T
        out += self.bias
        return out


@dataclass
class Network(TrainedModel):
    """`output` is None until fine-tuning adds it."""

    activation: Activation
    hidden: list[Layer]
    output: Layer | None = None

    @classmethod
    def from_arrays(cls, arrays: Arrays, activation: Activation) -> "Network":
        layers = {
            name.removesuffix("_weights"): Layer(weights, arrays[name.replace("weights", "bias")])
            for name, weights in arrays.items()
            if name.endswith("_weights")
        }
        output = layers.pop("output", None)
        return cls(activation, [layers[f"layer{i + 1}"] for i in range(len(layers))], output)

    def to_arrays(self) -> Arrays:
        """A copy of every parameter."""
        layers = {f"layer{i + 1}": layer for i, layer in enumerate(self.hidden)}
        if self.output:
            layers["output"] = self.output
        return {
            f"{name}_{part}": values.copy()
            for name, layer in layers.items()
            for part, values in (("weights", layer.weights), ("bias", layer.bias))
        }

    def encode(self, x: Floats) -> Floats:
        """The top hidden layer's codes; with no layers, `x` itself."""
        return map_blocks(self._encode, x) if self.hidden else np.asarray(x)

    def probabilities(self, x: Floats) -> Floats:
        output = self.output
        if not output:
            raise ValueError("only a fine-tuned network has classes")
        return map_blocks(lambda block: softmax(output(self._encode(block))), x)

    def predict(self, x: Floats) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def _encode(self, x: Floats) -> Floats:
        for layer in self.hidden:
            x = self.activation.apply(layer(x))
        return x


def require_unit_range(x: Floats, reader: str, advice: str) -> None:
    if not 0 <= x.min() <= x.max() <= 1:
        raise SugarError(
            f"{reader} needs inputs in [0, 1], but these span [{x.min():g}, {x.max():g}]. {advice}"
        )


def require_finite(phase: str, *arrays: Floats) -> None:
    if not all(np.isfinite(values).all() for values in arrays):
        raise DivergedError(f"{phase} diverged: try a lower learning rate.")
