"""Columns that a pretrained encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.features.pretrained.vectors import text_vectors
from sugar_cli.features.reader import Reader
from sugar_cli.features.scaling import ScalingName
from sugar_cli.tables.values import Encoder, Values

_DEVIATIONS = 3  # on each side of 0, that the scaling `range` has room for


@dataclass(frozen=True)
class Embedded(Reader):
    """A cell's features are its vector, which has length 1. Those of a gap are 0.

    The scalings `standard` and `range` stretch all features alike, so nothing of the training
    rows is kept.
    """

    shares_columns = True

    encoder: Encoder
    width: Annotated[int, Field(gt=0, le=100_000)]
    scaling: ScalingName = "auto"

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].encoder is not None

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        encoder = cells.columns[0].encoder
        assert encoder
        return cls(encoder, len(text_vectors(encoder, ["width"])[0]) // 4, scaling)

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["embedding"] * self.width

    def prepare(self, cells: Values) -> None:
        text_vectors(self.encoder, cells.raw[cells.words != ""].tolist())

    def __call__(self, cells: Values) -> Floats:
        return self.of_texts(np.where(cells.words == "", "", cells.raw)[:, 0].tolist())

    def of_texts(self, texts: Sequence[str]) -> Floats:
        """The features that these texts would have in the column, as for the names of classes."""
        x = np.zeros((len(texts), self.width), np.float32)
        if rows := [row for row, text in enumerate(texts) if text]:
            vectors = text_vectors(self.encoder, [texts[row] for row in rows])
            x[rows] = np.frombuffer(b"".join(vectors), "<f4").reshape(len(rows), self.width)
        if self.scaling in ("standard", "range"):
            x *= self.width**0.5
        return np.clip(0.5 + x / (2 * _DEVIATIONS), 0, 1) if self.scaling == "range" else x
