"""What cross-validation found: each held-out row's label and probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from sugar_cli.core.arrays import Booleans, Floats, Integers

_CLEAR = 0.025  # the one-sided p-value below which one model is clearly better than another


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

    def confusion(self, weights: Floats | None = None) -> Floats:
        """The number, or weight, of the rows with each label (down) and prediction (across)."""
        size = self.probabilities.shape[1]
        cells = self.labels * size + self.predictions
        return np.bincount(cells, weights, size * size).reshape(size, size)


def clearly_better(wrong: Booleans, other_wrong: Booleans, groups: Integers) -> bool:
    """Whether one model beats another, by a sign test on the groups in which they differ."""
    leads = np.bincount(groups, other_wrong) - np.bincount(groups, wrong)
    wins = int((leads > 0).sum())
    return wins > 0 and bool(bdtrc(wins - 1, np.count_nonzero(leads), 0.5) < _CLEAR)
