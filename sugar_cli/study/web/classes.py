"""How each class fares, and which classes are taken for which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.study.assess.estimates import Errors
from sugar_cli.study.assess.intervals import Rate
from sugar_cli.study.figures import Recall
from sugar_cli.study.summary import Summary

_MOST_CELLS = 3000
_FEWEST_MISSED = 5
_WEAK_ERROR = 0.25


@dataclass(frozen=True)
class ClassResult:
    """A figure is None if there are no rows to judge it by."""

    name: str
    labels: int
    share: Rate | None
    recall: Recall | None
    precision: Rate | None


@dataclass(frozen=True)
class Cell:
    """A share `of_all` rows have `label` and get `prediction`. They are a `share` of its rows."""

    label: int
    prediction: int
    of_all: float
    share: float

    @property
    def right(self) -> bool:
        return self.label == self.prediction


def class_results(summary: Summary, errors: Errors | None) -> list[ClassResult]:
    """The class that is found least often comes first, and those with no held-out row last."""
    results = {
        name: ClassResult(
            name,
            labels,
            summary.shares.get(name),
            summary.recall.get(name),
            errors.right_among(errors.held_out.predictions == kind) if errors else None,
        )
        for kind, (name, labels) in enumerate(summary.table.labels.items())
    }
    return [results[name] for name in summary.recall | results]


def weak_class(results: Sequence[ClassResult], error: float) -> ClassResult | None:
    """The first class that is missed so often that the `error` of all rows would hide it."""
    least = max(2 * error, _WEAK_ERROR)
    for each in results:
        recall = each.recall
        if recall and recall.rows - recall.found >= _FEWEST_MISSED and 1 - recall.estimate >= least:
            return each
    return None


def confusion_cells(confusion: Floats) -> list[Cell]:
    """The cells that are not empty, fullest first. Of very many, the faintest are left out."""
    labels, predictions = np.nonzero(confusion)
    sizes = confusion[labels, predictions]
    shares = sizes / confusion.sum(axis=1)[labels]
    kept = np.argsort(-shares, kind="stable")[:_MOST_CELLS]
    return [
        Cell(int(labels[i]), int(predictions[i]), sizes[i], shares[i])
        for i in kept[np.argsort(-sizes[kept], kind="stable")]
    ]
