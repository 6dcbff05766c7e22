"""A trained model: from a table's raw values to features and to class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.core.memory import keep_freed_memory
from sugar_cli.features.encoding import Encoding
from sugar_cli.methods import registry
from sugar_cli.methods.nn.batches import map_blocks
from sugar_cli.methods.nn.network import Network
from sugar_cli.methods.table_method import TrainedModel
from sugar_cli.model.sparse_layer import with_sparse_layers
from sugar_cli.tables.values import Values

_SAMPLE_ROWS = 100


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
        self._require_codes()
        return self.trained.encode(self.encoding.zeros).shape[1]

    def encode(self, x: Values | Rows) -> Floats:
        self._require_codes()
        return self._apply(lambda trained, block: trained.encode(block), x)

    def probabilities(self, x: Values | Rows) -> Floats:
        return self._apply(lambda trained, block: trained.probabilities(block), x)

    def predict(self, x: Values | Rows) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def _require_codes(self) -> None:
        if not self.has_codes:
            raise SugarError(f"{self.method} predicts classes, but has no learned features.")

    def _apply(self, function: Callable[[TrainedModel, Rows], Floats], x: Values | Rows) -> Floats:
        keep_freed_memory()
        self.encoding.prepare(x)
        usual = self.trained
        trained = with_sparse_layers(usual, x.shape[0], lambda: self.encoding(x[:_SAMPLE_ROWS]))
        # In float32 a row's result would depend, in its last digits, on the rows around it. A
        # network's sparse first layer converts only the features that it reads.
        widens_itself = trained is not usual and isinstance(trained, Network)
        kind = np.float32 if widens_itself else np.float64
        with np.errstate(all="ignore"):
            out = map_blocks(
                lambda block: function(trained, self.encoding(block).astype(kind, copy=False)), x
            )
        if not np.isfinite(out).all():
            raise SugarError(
                "The model's output overflows on these rows. Either the model is damaged, or the "
                "rows hold values far larger than those that it was trained on."
            )
        return out
