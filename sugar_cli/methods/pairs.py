"""Turns labels and pairs into the input of SUGAR's hashing term: batches of rows, and Ω (Eq. 6).

Pairs are ordered, so (i, j) and (j, i) both count, and no row is paired with itself.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.nn.batches import endless, map_blocks

_CHUNK_CELLS = 10_000  # Ω is built for many batches at once, up to this many cells


def shuffled(supervision: Supervision, random: np.random.Generator) -> Supervision:
    """The same rows and class sizes, with no information left in the labels or pairs."""
    labels = random.permutation(supervision.labels)
    partners = random.permutation(supervision.pairs.ravel()).reshape(-1, 2)
    return replace(supervision, labels=labels, pairs=partners)


def distance_auc(x: Floats, pairs: Integers, similar: Booleans) -> float:
    """The probability that a similar pair of rows is closer than a dissimilar pair."""
    from sklearn.metrics import roc_auc_score

    gaps = map_blocks(lambda ends: np.linalg.norm(x[ends[:, 0]] - x[ends[:, 1]], axis=1), pairs)
    return float(roc_auc_score(similar, -gaps))


def pair_batches(
    supervision: Supervision, size: int, random: np.random.Generator
) -> Iterator[tuple[Integers, Floats]]:
    """Yields, without end, a batch of rows and its Ω.

    A batch has `size` labelled rows, followed by the rows of `size`/2 given pairs. Sampling pairs
    instead of rows means that every step sees some, even if there are few pairs among many rows.
    """
    labelled = endless(len(supervision.rows), size, random)
    paired = endless(len(supervision.pairs), max(1, size // 2), random)
    count = max(1, _CHUNK_CELLS // size**2)
    while True:
        examples = np.array([next(labelled) for _ in range(count)])
        pairs = np.array([next(paired) for _ in range(count)])
        ends = supervision.pairs[pairs].reshape(count, -1)
        rows = np.concatenate((supervision.rows[examples], ends), axis=1)

        signs = np.zeros((count, rows.shape[1], rows.shape[1]), np.int8)
        labels, m = supervision.labels[examples], examples.shape[1]
        signs[:, :m, :m] = np.where(labels[:, :, None] == labels[:, None, :], 1, -1)
        signs[:, range(m), range(m)] = 0
        first = np.arange(m, rows.shape[1], 2)
        given = np.where(supervision.similar[pairs], 1, -1)
        signs[:, first, first + 1] = signs[:, first + 1, first] = given
        yield from zip(rows, _shares(signs > 0) - _shares(signs < 0), strict=True)


def _shares(members: Floats) -> Floats:
    """Gives each marked cell of a batch the value 1 / (number of marked cells), and others 0."""
    return members / np.maximum(1, members.sum(axis=(1, 2), keepdims=True))
