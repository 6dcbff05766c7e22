"""The few facts about a table from which methods choose their default settings."""

from dataclasses import dataclass

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.base import Problem

WIDE = 100  # a table with more columns than this counts as wide


@dataclass(frozen=True)
class Traits:
    """The sizes of a problem with dense rows, and the range of its values."""

    rows: int
    features: int
    labels: int
    pairs: int
    unit_range: bool  # every value lies in [0, 1]

    @property
    def like_pixels(self) -> bool:
        return self.features > WIDE and self.unit_range

    @classmethod
    def of_rows(cls, x: Floats, labels: int = 0, pairs: int = 0) -> "Traits":
        return cls(len(x), x.shape[1], labels, pairs, bool(0 <= x.min() <= x.max() <= 1))

    @classmethod
    def of(cls, problem: Problem) -> "Traits":
        known = problem.supervision
        return cls.of_rows(problem.x, len(known.rows), len(known.pairs))
