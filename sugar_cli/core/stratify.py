"""Stratified sampling: dividing rows so that each part keeps the proportions of the classes.

The caller supplies the randomness as `draws`, one number for each row. Within a class, rows are
taken in the order of their draws.
"""

import numpy as np

from sugar_cli.core.arrays import Integers


def stratified_folds(classes: Integers, draws: Integers, count: int) -> list[Integers]:
    """The rows of each of `count` folds. A class's counts in two folds differ by at most one."""
    order = _by_class(classes, draws)
    return [order[fold::count] for fold in range(count)]


def stratified_order(classes: Integers, draws: Integers) -> Integers:
    """An order of the rows that starts with one of each class, and then keeps their proportions.

    So its first n rows are a stratified sample for any n, and contain every smaller sample.
    """
    order = _by_class(classes, draws)
    classes = classes[order]
    rank = np.arange(len(order)) - np.searchsorted(classes, classes)
    position = np.where(rank, (rank + 0.5) / np.bincount(classes)[classes], 0)
    return order[np.lexsort((draws[order], position))]


def _by_class(classes: Integers, draws: Integers) -> Integers:
    return np.lexsort((draws, classes))
