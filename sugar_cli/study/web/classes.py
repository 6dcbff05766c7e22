"""How each class fares, and which classes are taken for which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.study.assess.held_out import HeldOut

_MOST_CELLS = 3000
_FEWEST_MISSED = 5
_WEAK_ERROR = 0.25


@dataclass(frozen=True)
class ClassResult:
    """Of the `held_out` rows with this label, `found` were among the `predicted` ones."""

    name: str
    unlabelled_share: float | None
    labels: int
    held_out: int
    found: int
    predicted: int


@dataclass(frozen=True)
class Cell:
    """`count` held-out rows, which are a `share` of those with `label`, got `prediction`."""

    label: int
    prediction: int
    count: int
    share: float

    @property
    def right(self) -> bool:
        return self.label == self.prediction


def class_results(
    classes: Sequence[str], labels: Integers, held_out: HeldOut | None, unlabelled: Floats
) -> list[ClassResult]:
    """The class that is found least often comes first, and those with no held-out row last."""
    size = len(classes)
    confusion = held_out.confusion if held_out else np.zeros((size, size), np.int64)
    rows, found, predicted = confusion.sum(axis=1), confusion.diagonal(), confusion.sum(axis=0)
    counts = np.column_stack((np.bincount(labels, minlength=size), rows, found, predicted))
    guesses = np.bincount(unlabelled.argmax(axis=1), minlength=size)
    shares = (guesses / len(unlabelled)).tolist() if len(unlabelled) else [None] * size
    order = np.lexsort((-counts[:, 0], found / np.maximum(rows, 1), rows == 0))
    return [
        ClassResult(classes[kind], shares[kind], *counts[kind].tolist()) for kind in order.tolist()
    ]


def weak_class(results: Sequence[ClassResult], error: float) -> ClassResult | None:
    """The first class that is missed so often that the `error` of all rows would hide it."""
    least = max(2 * error, _WEAK_ERROR)
    for each in results:
        if each.held_out - each.found >= max(_FEWEST_MISSED, least * each.held_out):
            return each
    return None


def confusion_cells(confusion: Integers) -> list[Cell]:
    """The cells that are not empty, fullest first. Of very many, the faintest are left out."""
    labels, predictions = np.nonzero(confusion)
    counts = confusion[labels, predictions]
    shares = counts / confusion.sum(axis=1)[labels]
    kept = np.argsort(-shares, kind="stable")[:_MOST_CELLS]
    return [
        Cell(int(labels[i]), int(predictions[i]), int(counts[i]), shares[i])
        for i in kept[np.argsort(-counts[kept], kind="stable")]
    ]
