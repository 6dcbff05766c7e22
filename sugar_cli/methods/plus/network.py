"""The network of sugar-plus: a learned power of the inputs, ReLU layers, and codes of length 1."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.nn.activations import RELU
from sugar_cli.methods.nn.network import Network

EXPONENT = "input_exponent"
_FLOOR = 1e-6
_LARGEST = 1e12  # so that sums of squares fit in float32


def require_float32_range(x: Floats) -> None:
    if (largest := max(x.max(), -x.min())) > _LARGEST:
        raise SugarError(
            f"sugar-plus takes values up to ±{_LARGEST:g}, not {largest:g}. Set scaling=auto."
        )


def unit_rows(codes: Floats) -> tuple[Floats, Floats]:
    """The rows scaled to length 1, and their lengths. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(codes, codes) + _FLOOR**2)[:, None]
    return codes / lengths, lengths


def raised(x: Floats, exponent: float) -> tuple[Floats, Floats]:
    """xᵖ for x in [0, 1], and its logarithm. The lower limits avoid log 0 and denormals."""
    logs = np.log(np.maximum(x, _FLOOR))
    logs *= exponent
    np.maximum(logs, -30, out=logs)
    return np.exp(logs), logs


@dataclass
class PlusNetwork(Network):
    exponent: float = 1.0

    @classmethod
    def restored(cls, arrays: Arrays) -> "PlusNetwork":
        layers = Network.from_arrays(arrays, RELU)
        return cls(RELU, layers.hidden, layers.output, arrays[EXPONENT].item())

    def to_arrays(self) -> Arrays:
        return super().to_arrays() | {EXPONENT: np.array([self.exponent], np.float32)}

    def encode(self, x: Floats) -> Floats:
        """Codes of length 1, since the pair loss trains only their direction."""
        return unit_rows(super().encode(x))[0]

    def _encode(self, x: Floats) -> Floats:
        return super()._encode(x if self.exponent == 1 else raised(x, self.exponent)[0])
