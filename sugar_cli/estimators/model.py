"""A trained model: from a table's raw values to features and to class probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers, Rows
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.batches import map_blocks
from sugar_cli.methods.nn.network import Network
from sugar_cli.methods.plus.network import EXPONENT, PlusNetwork
from sugar_cli.tables.scaling import Scaling


@dataclass(frozen=True)
class Model:
    """`settings` has every setting of `method`, as it was resolved for the training data."""

    method: str
    settings: dict[str, Any]
    seed: int
    scaling: Scaling
    arrays: Arrays

    @property
    def network(self) -> Network:
        if EXPONENT in self.arrays:
            return PlusNetwork.restored(self.arrays)
        return Network.from_arrays(self.arrays, ACTIVATIONS[self.settings["activation"]])

    @property
    def code_size(self) -> int:
        return len(self.network.hidden[-1].bias)

    def encode(self, x: Floats) -> Floats:
        return self.network.encode(self._inputs(x))

    def probabilities(self, x: Rows) -> Floats:
        network = self.network
        return map_blocks(lambda block: network.probabilities(self._inputs(block)), x)

    def predict(self, x: Floats) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def _inputs(self, x: Rows) -> Rows:
        # In float32 a row's result would depend, in its last digits, on the rows around it.
        return self.scaling(x).astype(np.float64)
