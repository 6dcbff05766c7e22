"""Columns of categories."""

from collections import Counter
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.features.scaling import ScalingName
from sugar_cli.features.vocabulary import GAP, Vocabulary
from sugar_cli.tables.values import Values

OWN_FEATURES = 100


@dataclass(frozen=True)
class Categories(Vocabulary):
    """Each cell is one term, and so is a gap."""

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "category"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        return cls.of(Counter(cells.words[:, 0].tolist()), OWN_FEATURES)

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["category"] * (self.own + self.shared)

    @property
    def faint(self) -> list[range]:
        gap = self.places.get(GAP, self.own)
        return [range(gap, gap + 1)] if gap < self.own else []

    def __call__(self, cells: Values) -> Floats:
        found = map(self.places.get, cells.words[:, 0].tolist(), repeat(-1))
        terms = np.fromiter(found, np.int64, len(cells))
        return self.flags(len(cells), np.arange(len(cells)), terms, hashed=0.5**0.5)

    def unknown(self, cells: Values) -> list[tuple[str, str]]:
        unlisted = set(cells.words[:, 0].tolist()) - self.places.keys()
        return [(cells.columns[0].name, value) for value in sorted(unlisted)[:2]]  # a gap is first
