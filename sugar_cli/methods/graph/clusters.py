"""One typical row for each cluster of a neighbour graph: spectral clustering (Ng et al., 2001)."""

from typing import Any

import numpy as np

from sugar_cli.core.arrays import Integers

_DIRECTIONS = 2  # eigenvectors for each cluster: a class may take several, as a digit's styles do
_LEAST_CONNECTED = 0.9
_CLUSTERED_ROWS = 10_000
_STARTS = 50  # with ten, k-means often joins two of MNIST's digits


def cluster_medoids(weights: Any, count: int, random: np.random.Generator) -> Integers:
    """The central node of each of `count` clusters, the largest cluster's first.

    `weights` is a symmetric sparse matrix. There is no answer if the graph falls into pieces,
    since the eigenvectors would only tell the pieces apart, however small they are.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import eigsh
    from sklearn.cluster import KMeans

    pieces = connected_components(weights, directed=False)[1]
    nodes = np.flatnonzero(pieces == np.bincount(pieces).argmax())
    if len(nodes) < _LEAST_CONNECTED * len(pieces):
        return nodes[:0]
    weights = weights[nodes][:, nodes]
    scale = sparse.diags_array(weights.sum(axis=1) ** -0.5)
    start = random.standard_normal(len(nodes))
    vectors = eigsh(scale @ weights @ scale, _DIRECTIONS * count, which="LA", v0=start, tol=1e-4)[1]
    drawn = random.permutation(len(nodes))[:_CLUSTERED_ROWS]
    points = vectors[drawn] / np.linalg.norm(vectors[drawn], axis=1, keepdims=True)
    k_means = KMeans(count, n_init=_STARTS, random_state=int(random.integers(2**31)))
    medoids = k_means.fit_transform(points).argmin(axis=0)
    return nodes[drawn[medoids[np.argsort(-np.bincount(k_means.labels_), kind="stable")]]]
