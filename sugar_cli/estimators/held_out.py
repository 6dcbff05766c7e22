"""What cross-validation found: each held-out row's probabilities, and the counts of mistakes."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from sugar_cli.core.arrays import Booleans, Floats, Integers

_CLEAR = 0.05  # the one-sided p-value below which one model is clearly better than another


@dataclass(frozen=True)
class Mistakes:
    count: int
    rows: int

    @property
    def rate(self) -> float:
        return self.count / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        low, high = binomtest(self.count, self.rows).proportion_ci(method="wilson")
        return low, high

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
    return wins > 0 and bool(binomtest(wins, differences, alternative="greater").pvalue < _CLEAR)
