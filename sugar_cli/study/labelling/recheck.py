"""The given labels that are most likely to be wrong."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.study.assess.held_out import HeldOut


@dataclass(frozen=True)
class SuspectLabel:
    """`row` is a place in the table, and `given` and `likelier` are class numbers."""

    row: int
    given: int
    given_probability: float
    likelier: int
    likelier_probability: float


def suspect_labels(held_out: HeldOut, count: int) -> list[SuspectLabel]:
    """Up to `count` rows for which another class is likelier, the least probable label first.

    The probabilities must be held out, because a model tends to agree with its own labels.
    """
    labels, probabilities = held_out.labels, held_out.probabilities
    given, best = probabilities[np.arange(len(labels)), labels], probabilities.max(axis=1)
    doubted, likelier = np.flatnonzero(given < best), held_out.predictions
    order = doubted[np.lexsort((-best[doubted], given[doubted]))]
    return [
        SuspectLabel(int(held_out.rows[i]), int(labels[i]), given[i], int(likelier[i]), best[i])
        for i in order[:count]
    ]
