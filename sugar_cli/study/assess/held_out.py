"""What cross-validation found: each held-out row's probabilities, and the counts of mistakes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, ndtri

from sugar_cli.core.arrays import Booleans, Floats, Integers

_CLEAR = 0.025  # the one-sided p-value below which one model is clearly better than another
# Folds share their training rows, so their mistakes are not independent, and Wilson's interval
# alone is too narrow. `python -m benchmarks.coverage` measures by how much.
_VARIANCE_FACTOR = 2
_Z = float(ndtri(0.975))


def wilson(count: int, rows: int, variance_factor: float = 1) -> tuple[float, float]:
    """Wilson's 95% interval, for a variance of that many times that of independent rows."""
    rate, spread = count / rows, _Z**2 * variance_factor / rows
    half = (spread * rate * (1 - rate) + spread**2 / 4) ** 0.5
    low, high = ((rate + spread / 2 + side * half) / (1 + spread) for side in (-1, 1))
    return low if count else 0, high if count < rows else 1


@dataclass(frozen=True)
class Mistakes:
    count: int
    rows: int

    @property
    def rate(self) -> float:
        return self.count / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.count, self.rows, _VARIANCE_FACTOR)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.rate:.1%} (95% interval {low:.1%} to {high:.1%})"


@dataclass(frozen=True)
class HeldOut:
    """Labelled rows, by their places in the table, as judged by models that never saw them."""

    rows: Integers
    labels: Integers
    probabilities: Floats

    @classmethod
    def joined(cls, folds: list["HeldOut"]) -> "HeldOut":
        return cls(*map(np.concatenate, zip(*(vars(fold).values() for fold in folds), strict=True)))

    def take(self, kept: Booleans | Integers) -> "HeldOut":
        return HeldOut(self.rows[kept], self.labels[kept], self.probabilities[kept])

    @property
    def predictions(self) -> Integers:
        return self.probabilities.argmax(axis=1)

    @property
    def wrong(self) -> Booleans:
        return self.predictions != self.labels

    @property
    def mistakes(self) -> Mistakes:
        return self.mistakes_of(self.predictions)

    def mistakes_of(self, predictions: Integers) -> Mistakes:
        """Those of another model, which predicted the same rows."""
        return Mistakes(int((predictions != self.labels).sum()), len(self.rows))

    @property
    def confusion(self) -> Integers:
        """The number of rows with each label (down) and each prediction (across)."""
        size = self.probabilities.shape[1]
        cells = self.labels * size + self.predictions
        return np.bincount(cells, minlength=size * size).reshape(size, size)


def clearly_better(wrong: Booleans, other_wrong: Booleans) -> bool:
    """Whether one model beats another, by a sign test on the rows that only one gets right."""
    wins, differences = int((other_wrong & ~wrong).sum()), int((wrong != other_wrong).sum())
    return wins > 0 and bool(bdtrc(wins - 1, differences, 0.5) < _CLEAR)
