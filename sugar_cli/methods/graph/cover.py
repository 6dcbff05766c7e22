"""Choosing the rows that best stand for a table, and most of all for its uncertain parts.

A row is covered by the chosen or labelled row that is most similar to it. Rows are added one at a
time, each raising the weighted coverage as much as it can. This follows MaxHerding (Bae, Noh
and Sutherland, 2024) and its weighted form, Uncertainty Herding.
"""

import heapq

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.nn.batches import map_blocks

_NEAR_COPY = 0.99  # a row that is this similar to a labelled or chosen one is never chosen


def covering_rows(
    points: Floats, labelled: Floats, weights: Floats, count: int, random: np.random.Generator
) -> Integers:
    """The places of up to `count` of `points`, best first. There are fewer if the rest are copies.

    The similarity of two rows is exp(−d²/σ²). σ² is the mean squared distance from a row to the
    nearest of as many random rows as will have labels, so it narrows as the labels grow.
    """
    from sklearn.metrics.pairwise import euclidean_distances

    def to_nearest(others: Floats) -> Floats:
        def least(block: Floats) -> Floats:
            squares = np.vecdot(others, others) - 2 * block @ others.T
            return (squares.min(axis=1) + np.vecdot(block, block)).clip(min=0)

        return map_blocks(least, points)

    drawn = random.permutation(len(points))[: min(len(labelled) + count, 1 + len(points) // 4)]
    width = max(to_nearest(points[drawn]).mean(), 1e-3 * points.var(axis=0).sum(), 1e-12)
    similarity = euclidean_distances(points, squared=True)
    np.exp(np.maximum(similarity / -width, -30, out=similarity), out=similarity)
    covered = np.exp(-to_nearest(labelled) / width) if len(labelled) else np.zeros(len(points))

    # A row's gain can only fall, so an old gain bounds it, and few rows need a new one.
    queue = [(-gain, row, -1) for row, gain in enumerate((similarity @ weights).tolist())]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, row, checked_at = heapq.heappop(queue)
        if covered[row] > _NEAR_COPY:
            continue
        if checked_at == len(chosen):
            chosen.append(row)
            np.maximum(covered, similarity[row], out=covered)
        else:
            gain = (similarity[row] - covered).clip(min=0) @ weights
            heapq.heappush(queue, (-gain, row, len(chosen)))
    return np.array(chosen, np.int64)
