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
    rank = class_ranks(classes, draws)
    position = np.where(rank, (rank + 0.5) / np.bincount(classes)[classes], 0)
    return np.lexsort((classes, draws, position))


def class_ranks(classes: Integers, draws: Integers) -> Integers:
    """Each row's place within its class, from 0."""
    order = _by_class(classes, draws)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return ranks


def _by_class(classes: Integers, draws: Integers) -> Integers:
    return np.lexsort((draws, classes))
