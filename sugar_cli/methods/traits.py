"""The few facts about a table from which methods choose their default settings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.methods.base import Problem

WIDE = 100  # a table with more columns than this counts as wide
_BLACK = 0.1
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Traits:
    """The sizes of a problem with dense rows, the range of its values and their kinds."""

    rows: int
    features: int
    labels: int
    pairs: int
    unit_range: bool  # every value lies in [0, 1]
    other_kinds: int = 0  # features that are known not to be pixels
    words: int = 0  # those of them that come from free text
    background: bool = False  # as pixels, most of the values are clearly brighter than black

    @property
    def pixels(self) -> int:
        return (self.features - self.other_kinds) * self.unit_range

    @property
    def like_pixels(self) -> bool:
        return self.pixels > WIDE

    @classmethod
    def of_rows(
        cls, x: Floats, kinds: Sequence[FeatureKind] | None, labels: int = 0, pairs: int = 0
    ) -> "Traits":
        others = sum(kind != "pixel" for kind in kinds or ())
        unit_range, words = bool(0 <= x.min() <= x.max() <= 1), (kinds or ()).count("word")
        background = unit_range and bool(np.median(x[:: -(-len(x) // _SAMPLE_ROWS)]) > _BLACK)
        return cls(len(x), x.shape[1], labels, pairs, unit_range, others, words, background)

    @classmethod
    def of(cls, problem: Problem) -> "Traits":
        known = problem.supervision
        return cls.of_rows(problem.x, problem.kinds, len(known.rows), len(known.pairs))
