"""Columns of numbers. Booleans and dates are numbers too, with further features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.features.reader import LEAST_ROWS, Reader
from sugar_cli.features.scaling import Scaling, ScalingName, Vector
from sugar_cli.tables.values import Values, sorted_columns


@dataclass(frozen=True)
class Numbers(Reader):
    """Each column scaled, with its median at a gap, and then a flag for each of those `with_gaps`.

    Without `medians`, as after training on a sparse matrix, it takes no gaps. The numbers count as
    `pixels` if they all lie from 0 to 1 once they are scaled.
    """

    revision = 3
    joint = True  # pixels are recognised by the range that they share

    scaling: Scaling
    medians: Vector | None = None
    with_gaps: tuple[int, ...] = ()
    pixels: bool = False

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "number"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        x = cells.numbers
        gaps = np.isnan(x).sum(axis=0)
        # The median and range of a few values would give them away, so only the gaps are learned.
        if (scarce := len(x) - gaps < np.minimum(LEAST_ROWS, gaps)).any():
            x = np.where(scarce, np.nan, x)
        medians = [np.median(known) if len(known) else 0 for known in sorted_columns(x)]
        scale, with_gaps = Scaling.learn(x, scaling), np.flatnonzero(gaps)
        ends = scale(np.array([np.fmin.reduce(x), np.fmax.reduce(x)]))
        pixels = not ((ends < 0) | (ends > 1)).any()
        return cls(scale, np.array(medians, np.float64), tuple(with_gaps.tolist()), pixels)

    @property
    def kinds(self) -> list[FeatureKind]:
        return self._kinds("pixel" if self.pixels else "number")

    def _kinds(self, own: FeatureKind) -> list[FeatureKind]:
        flags: list[FeatureKind] = ["category"] * len(self.with_gaps)
        return [own] * len(self.scaling.offset) + flags

    @property
    def faint(self) -> list[range]:
        return [
            range(i, i + 1) for i in range(len(self.scaling.offset), len(self._kinds("number")))
        ]

    def __call__(self, cells: Values) -> Floats:
        x = cells.numbers
        if (gaps := np.isnan(x)).any():
            if self.medians is None:
                raise SugarError(
                    f"The column {in_quotes(cells.columns[gaps.any(axis=0).argmax()].name)} has a "
                    "missing value, and this model cannot fill one in: it was trained on a sparse "
                    "matrix or by an earlier release. Fill the value in, or train again."
                )
            x = np.where(gaps, self.medians, x)
        scaled = self.scaling(x)
        return np.hstack((scaled, gaps[:, list(self.with_gaps)])) if self.with_gaps else scaled

    def unknown(self, cells: Values) -> list[tuple[str, str]]:
        places = np.setdiff1d(np.flatnonzero(np.isnan(cells.numbers).any(axis=0)), self.with_gaps)
        return [(cells.columns[place].name, "") for place in places]
