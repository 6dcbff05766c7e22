"""Where the columns lie in a picture, found from their values and never from their order.

Neighbouring pixels depend on each other even when all the others are known. Such pairs are linked,
and Isomap (Tenenbaum et al., 2000) lays the links out flat. Le Roux et al. (2007) first recovered
the plane of MNIST in a like way.
"""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers

_SAMPLE_ROWS = 10_000
_FAINTEST = 0.1  # of the largest deviation; a fainter column correlates with others by chance
_LEAST_COLUMNS, _MOST_COLUMNS = 50, 2500  # the time grows with the cube of the columns
_LINKS = 8  # a pixel touches so many others
# A map is a picture if, on average, so many of a column's links go to its nearest 12 in the map.
_LEAST_SHORT_LINKS, _NEAREST = 6, 12
_LEAST_BREADTH = 0.25  # of the map's length. A signal's columns lie on a line.


@dataclass(frozen=True)
class ColumnMap:
    """`points` has two coordinates for each of the `columns`, at a mean square of 1 from 0."""

    columns: Integers
    points: Floats


def column_map(x: Floats) -> ColumnMap | None:
    """None if the columns do not form a picture. Those that hardly vary are left out."""
    from scipy.linalg import eigh
    from scipy.sparse.csgraph import connected_components, shortest_path
    from scipy.spatial import KDTree

    sample = x[:: -(-len(x) // _SAMPLE_ROWS)]
    deviations = sample.std(axis=0)
    columns = np.flatnonzero(deviations > _FAINTEST * deviations.max())
    if not _LEAST_COLUMNS <= len(columns) <= _MOST_COLUMNS:
        return None
    correlations = np.corrcoef(sample[:, columns], rowvar=False)
    links = _links(correlations)
    parts = connected_components(links)[1]
    joined = np.flatnonzero(parts == np.bincount(parts).argmax())
    links, correlations = (each[np.ix_(joined, joined)] for each in (links, correlations))
    if len(joined) < _LEAST_COLUMNS or links.sum() < _LEAST_SHORT_LINKS * len(joined):
        return None

    # Pixels correlate less in some regions, so a link is measured against the others at its ends.
    lengths = links * np.sqrt(np.maximum(1 - correlations, 1e-6))
    usual = np.sqrt(lengths.sum(axis=1) / links.sum(axis=1))
    squares = shortest_path(lengths / np.outer(usual, usual), "D") ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    variances, axes = eigh(-squares, subset_by_index=(len(joined) - 2, len(joined) - 1))
    if variances[0] < _LEAST_BREADTH**2 * variances[1]:
        return None
    points = axes * np.sqrt(len(joined) * variances / variances.sum())
    points *= np.sign((points**3).sum(axis=0))  # an eigenvector's own sign is arbitrary

    nearest = KDTree(points).query(points, 1 + _NEAREST)[1]
    if np.take_along_axis(links, nearest, axis=1).sum() < _LEAST_SHORT_LINKS * len(joined):
        return None
    return ColumnMap(columns[joined], points)


def _links(correlations: Floats) -> Booleans:
    """The pairs of columns that are among each other's strongest partial correlations.

    One false link would fold the map. So a link also needs a fair plain correlation, and its ends
    must share two neighbours, as touching pixels do.
    """
    identity = np.eye(len(correlations))
    precision = np.linalg.inv(correlations + identity)
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    links = partial >= np.sort(partial, axis=1)[:, [-_LINKS]]
    links &= correlations > (correlations - identity).max(axis=1, keepdims=True) ** 4
    links &= links.T
    counted = links.astype(np.float32)
    return links & (counted @ counted >= 2)
