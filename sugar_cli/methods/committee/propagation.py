"""Label propagation on a neighbour graph, and its extension to new rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.committee.labels import Labels, balancing_factors, class_shares, reweighted
from sugar_cli.methods.graph.search import COMPILED_ROWS, nearest, nearest_among
from sugar_cli.methods.nn.activations import softmax

MOST_ROWS = 3000
COMPONENTS = 50
_TEMPERATURE = 0.5
_MOST_COMPILED_CLASSES = 12  # with more, SciPy is as fast


def heat(distances: Floats) -> Floats:
    """The weights of a row's edges: from 1 for a copy of it, to e⁻⁵ for its farthest neighbour."""
    return np.exp(-5 * distances / np.maximum(distances.max(axis=1, keepdims=True), 1e-12))


def edge_weights(neighbours: Integers, distances: Floats) -> Any:
    """The graph as a symmetric sparse matrix. `distances` are squared."""
    from scipy import sparse

    rows, count = neighbours.shape
    starts = np.arange(0, rows * count + 1, count)
    weights = sparse.csr_array((heat(distances).ravel(), neighbours.ravel(), starts), (rows, rows))
    return weights + weights.T


def poisson_scores(weights: Any, labels: Labels, sweeps: int) -> Floats:
    """Poisson learning (Calder et al., 2020): Jacobi sweeps on Lu = b, with labels as sources.

    Unlike plain label propagation, its scores do not flatten out a few edges away from a label.
    """
    from scipy import sparse

    degrees = weights.sum(axis=1)
    walk = sparse.diags_array(1 / degrees) @ weights
    units = labels.one_hot * labels.weights[:, None]
    units /= units.sum(axis=0)
    sources = np.zeros((len(degrees), labels.class_count), np.float32)
    np.add.at(sources, labels.rows, units - units.mean(axis=1, keepdims=True))
    sources /= degrees[:, None]
    if len(degrees) >= COMPILED_ROWS and labels.class_count <= _MOST_COMPILED_CLASSES:
        return _compiled_sweeps(walk, sources, sweeps)
    scores = sources
    for _ in range(sweeps):
        scores = walk @ scores
        scores += sources
    return scores


def _compiled_sweeps(walk: Any, sources: Floats, sweeps: int) -> Floats:
    from sugar_cli.methods.graph.kernels import SWEPT_COLUMNS, sweep

    matrix = walk.indptr.astype(np.uint32), walk.indices.astype(np.uint32), walk.data
    padded = np.pad(sources, ((0, 0), (0, -sources.shape[1] % SWEPT_COLUMNS)))
    parts = np.hsplit(padded, padded.shape[1] // SWEPT_COLUMNS)
    scores = np.hstack([sweep(*matrix, part.copy(), sweeps) for part in parts])
    return scores[:, : sources.shape[1]].copy()


def sweep_count(nodes: int, labels: int) -> int:
    """The fewer labels there are per node, the more sweeps they need to cover the graph."""
    return int(np.clip(2 * nodes / labels, 20, 300))


def spread_labels(weights: Any, labels: Labels, copies: Integers | None = None) -> Floats:
    """Each node's class probabilities, reweighted to match the estimated class shares."""
    scores = poisson_scores(weights, labels, sweep_count(weights.shape[0], len(labels)))
    unlabelled = np.delete(scores, labels.rows, axis=0)
    scale = (unlabelled if len(unlabelled) > len(labels) else scores).std()
    guesses = softmax(scores / max(_TEMPERATURE * scale, 1e-6 * np.abs(scores).max(), 1e-30))
    return reweighted(guesses, balancing_factors(guesses, class_shares(labels.counts), copies))


@dataclass(frozen=True)
class Propagation:
    """A row gets the mean probabilities of the nearest nodes of a graph."""

    view: Floats  # columns × directions
    by_angle: Integers  # 1 if rows are scaled to length 1 in the view
    points: Floats  # the nodes in the view
    guesses: Floats  # nodes × classes
    neighbours: Integers  # how many

    @classmethod
    def fit(
        cls, nodes: Floats, copies: Integers, labels: Labels, view: Floats, neighbours: int
    ) -> "Propagation":
        """`nodes` are distinct rows, and `labels.rows` are places among them.

        With over 50 directions, distances hardly differ, so the graph joins rows by their cosine
        on 50 principal components.
        """
        by_angle = view.shape[1] > COMPONENTS
        if by_angle:
            points = nodes @ view
            view = view @ np.linalg.eigh(points.T @ points)[1][:, -COMPONENTS:]
        points = _in_view(nodes, view, by_angle).astype(np.float32)
        weights = edge_weights(*nearest(points, neighbours, quick=True))
        guesses = spread_labels(weights, labels, copies).astype(np.float32)
        return cls(view, np.array([by_angle]), points, guesses, np.array([neighbours]))

    def __call__(self, x: Floats) -> Floats:
        points = _in_view(x, self.view, bool(self.by_angle.item()))
        count = min(int(self.neighbours.item()), len(self.points))
        found, distances = nearest_among(points, self.points.astype(np.float64), count)
        weights = heat(distances.astype(np.float64))
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("rn,rnc->rc", weights, self.guesses[found])


def _in_view(x: Floats, view: Floats, by_angle: bool) -> Floats:
    points = x @ view
    return points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9) if by_angle else points


def graph_nodes(
    x: Floats, labels: Labels, random: np.random.Generator
) -> tuple[Integers, Integers, Labels]:
    """Distinct rows for a graph, how many rows each stands for, and the labels on them.

    Copies of a row become one node, or they would be each other's only neighbours.
    """
    others = random.permutation(np.delete(np.arange(len(x)), labels.rows))
    rows = np.concatenate((labels.rows, others[: max(0, MOST_ROWS - len(labels))]))
    numbers: dict[bytes, int] = {}
    places = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in x[rows]])
    _, firsts, copies = np.unique(places, return_index=True, return_counts=True)
    return rows[firsts], copies, replace(labels, rows=places[: len(labels)])
