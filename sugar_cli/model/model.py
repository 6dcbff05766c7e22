"""A trained model: from a table's raw values to features and to class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.features.encoding import Encoding
from sugar_cli.methods import registry
from sugar_cli.methods.nn.batches import map_blocks
from sugar_cli.methods.table_method import TrainedModel
from sugar_cli.tables.values import Values


@dataclass(frozen=True)
class Model:
    """`settings` has every setting of `method`, as it was resolved for the training data."""

    method: str
    settings: dict[str, Any]
    seed: int
    encoding: Encoding
    arrays: Arrays

    @property
    def trained(self) -> TrainedModel:
        """The method's own model, which takes encoded rows."""
        return registry.table_methods()[self.method].restore(self.settings, self.arrays)

    @property
    def has_codes(self) -> bool:
        return registry.abilities(self.method).codes

    @property
    def code_size(self) -> int:
        return self._encoder(np.zeros((1, self.encoding.width))).shape[1]

    @property
    def _encoder(self) -> Callable[[Rows], Floats]:
        if not self.has_codes:
            raise SugarError(f"{self.method} predicts classes, but has no learned features.")
        return self.trained.encode

    def encode(self, x: Values | Rows) -> Floats:
        return self._apply(self._encoder, x)

    def probabilities(self, x: Values | Rows) -> Floats:
        return self._apply(self.trained.probabilities, x)

    def predict(self, x: Values | Rows) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def _apply(self, function: Callable[[Rows], Floats], x: Values | Rows) -> Floats:
        # In float32 a row's result would depend, in its last digits, on the rows around it.
        with np.errstate(all="ignore"):
            out = map_blocks(lambda block: function(self.encoding(block).astype(np.float64)), x)
        if not np.isfinite(out).all():
            raise SugarError(
                "The model's output overflows on these rows. Either the model is damaged, or the "
                "rows hold values far larger than those that it was trained on."
            )
        return out
