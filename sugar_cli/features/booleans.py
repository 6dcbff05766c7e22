"""Columns of true and false."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.scaling import ScalingName
from sugar_cli.tables.values import Values


@dataclass(frozen=True)
class Booleans(Numbers):
    """As numbers, and then the opposite of each column in `negated`.

    With its opposite, a boolean weighs as much as a category of two values. Neighbours that are
    never true together need none: they are one-hot already, as `pandas.get_dummies` writes them.
    """

    revision = 1

    negated: tuple[int, ...] = ()

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "boolean"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        true = cells.numbers == 1
        overlap = np.pad((true[:, 1:] & true[:, :-1]).any(axis=0), 1, constant_values=True)
        alone = np.flatnonzero(overlap[1:] & overlap[:-1]).tolist() if scaling == "auto" else []
        return replace(super().learn(cells, scaling), negated=tuple(alone))

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["category"] * (len(self._kinds("category")) + len(self.negated))

    def __call__(self, cells: Values) -> Floats:
        x = super().__call__(cells)
        return np.hstack((x, 1 - x[:, list(self.negated)]))
