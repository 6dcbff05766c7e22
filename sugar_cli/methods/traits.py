"""The few facts about a table from which methods choose their default settings."""

from dataclasses import dataclass

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.base import Problem

WIDE = 100  # a table with more columns than this counts as wide


def like_pixels(x: Floats) -> bool:
    return x.shape[1] > WIDE and _in_unit_range(x)


def _in_unit_range(x: Floats) -> bool:
    return bool(0 <= x.min() <= x.max() <= 1)


@dataclass(frozen=True)
class Traits:
    """The sizes of a problem with dense rows, and the range of its values."""

    rows: int
    features: int
    labels: int
    pairs: int
    unit_range: bool  # every value lies in [0, 1]

    @classmethod
    def of(cls, problem: Problem) -> "Traits":
        x, known = problem.x, problem.supervision
        return cls(len(x), x.shape[1], len(known.rows), len(known.pairs), _in_unit_range(x))
