"""Dividing rows into groups of at least ten that lie close together (microaggregation).

A model may hold a group's mean where it must not hold a row. No row is in two groups, so the means
cannot be solved for the rows.
"""

from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Integers

LEAST_ROWS = 10
_POWER_STEPS = 4


def close_groups(points: Floats) -> Integers:
    """Each point's group, numbered from 0. There must be `LEAST_ROWS` points.

    A group that is large enough for two is cut across its first principal axis, at the place that
    leaves the least variance within the two parts.
    """
    groups, count, waiting = np.empty(len(points), np.int64), 0, [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * LEAST_ROWS:
            groups[rows], count = count, count + 1
            continue
        along = _along_first_axis(points[rows])
        order = np.argsort(along, kind="stable")
        cuts = np.arange(LEAST_ROWS, len(rows) - LEAST_ROWS + 1)
        between = along[order].cumsum()[cuts - 1] ** 2 / (cuts * (len(rows) - cuts))
        cut = cuts[between.argmax()] if between.any() else len(rows) // 2
        waiting += [rows[order[:cut]], rows[order[cut:]]]
    return groups


def _along_first_axis(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    axis = centred[np.vecdot(centred, centred).argmax()]
    for _ in range(_POWER_STEPS):
        axis = (centred @ axis) @ centred
        axis /= np.sqrt(axis @ axis) + 1e-30
    return centred @ axis


def group_sums(groups: Integers, values: Floats, count: int) -> Floats:
    """The sum of the rows of `values` in each of `count` groups."""
    from scipy import sparse

    entries: Any = np.ones(len(groups)), (groups, np.arange(len(groups)))
    return sparse.csr_array(entries, (count, len(groups))) @ values


def group_means(groups: Integers, values: Floats) -> Floats:
    sizes = np.bincount(groups)
    return group_sums(groups, values, len(sizes)) / sizes[:, None]
