"""Whether a held-out row lies as far from the other labels as an unlabelled row does.

If it lies nearer, the labels come in groups or from one part of the table, and cross-validation
would flatter the model. The cure is nearest-neighbour distance matching (Milà and others, 2022;
Linnenbrink and others, 2024): hold out clusters of labels that are just large enough.
"""

from bisect import bisect_left

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import euclidean_distances

from sugar_cli.core.arrays import Booleans, Floats, Integers, Rows
from sugar_cli.model.examples import some_of

_COMPARED_ROWS = 500
_CLUSTERED_ROWS = 3000  # memory grows with their square
_BLOCK_CELLS = 4_000_000
_FEWEST_ROWS = 10
_FEWEST_CLUSTERS = 10
_PLAINLY = 3.0  # standard errors
_FAR = 0.9  # a quantile of the held-out rows' distances


def matched_groups(
    labelled: Rows, unlabelled: Rows, groups: Integers, usual: Booleans, seed: int
) -> tuple[Integers | None, float]:
    """Clusters of the `labelled` rows to hold out whole, or None if their `groups` are enough.

    Only the `usual` labelled rows are compared, as chosen ones are unlike the rest by design. The
    second result is 0 if that works, and else the share of the `unlabelled` rows that lie too far.
    """
    compared = some_of(np.flatnonzero(usual), _COMPARED_ROWS, seed)
    unlabelled = unlabelled[some_of(np.arange(unlabelled.shape[0]), _COMPARED_ROWS, seed)]
    if min(len(compared), unlabelled.shape[0]) < _FEWEST_ROWS:
        return None, 0
    centre = labelled.mean(axis=0) if isinstance(labelled, np.ndarray) else 0
    labelled, unlabelled = labelled - centre, unlabelled - centre
    wanted = _nearest(unlabelled, labelled)[1]

    def held_out(clusters: Integers) -> Floats:
        return _nearest(labelled[compared], labelled, clusters[compared], clusters)[1]

    # The standard error of the Mann-Whitney statistic.
    noise = np.sqrt((1 / len(compared) + 1 / len(wanted)) / 12)
    plain = held_out(groups)
    if _chance_farther(plain, wanted) > 0.5 - _PLAINLY * noise:
        return None, 0

    drawn = labelled[some_of(np.arange(len(groups)), _CLUSTERED_ROWS, seed)]
    tree = linkage(squareform(euclidean_distances(drawn), checks=False), "ward")
    leaves = _nearest(labelled, drawn)[0]

    def cut(count: int) -> Integers:
        return joined(groups, fcluster(tree, count, "maxclust")[leaves])

    def is_far_enough(count: int) -> bool:
        return _chance_farther(held_out(cut(count)), wanted) >= 0.5

    counts = range(drawn.shape[0], min(_FEWEST_CLUSTERS, drawn.shape[0]) - 1, -1)
    place = bisect_left(counts, True, key=is_far_enough)
    clusters = cut(counts[min(place, len(counts) - 1)])
    if clusters.max() < _FEWEST_CLUSTERS // 2:  # named groups have chained the clusters together
        clusters = groups
    elif place < len(counts):
        return clusters, 0
    beyond = np.mean(wanted > np.quantile(plain, _FAR, method="higher"))
    return clusters, max(0.0, float(beyond - (1 - _FAR)) / _FAR)


def joined(first: Integers, second: Integers) -> Integers:
    """The smallest groups, numbered from 0, that split no group of either numbering."""
    from scipy.sparse import coo_array, csgraph

    second = second + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), (second.max() + 1,) * 2)
    parts = csgraph.connected_components(links, directed=False)[1]
    return np.unique(parts[first], return_inverse=True)[1]


def _nearest(
    rows: Rows, others: Rows, groups: Integers | None = None, their_groups: Integers | None = None
) -> tuple[Integers, Floats]:
    """The nearest of `others` to each row, outside the row's own group, and its distance."""
    step, places, distances = 1 + _BLOCK_CELLS // others.shape[0], [], []
    for start in range(0, rows.shape[0], step):
        table = euclidean_distances(rows[start : start + step], others)
        if groups is not None:
            table[groups[start : start + step, None] == their_groups] = np.inf
        places.append(table.argmin(axis=1))
        distances.append(table.min(axis=1))
    return np.concatenate(places), np.concatenate(distances).round(4)  # so that copies tie


def _chance_farther(first: Floats, second: Floats) -> float:
    """The chance that one of the `first` distances exceeds one of the `second`. Ties count half."""
    return float(1 + np.sign(first[:, None] - second).mean()) / 2
