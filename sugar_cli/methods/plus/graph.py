"""The neighbour graph of sugar-plus, and label propagation on it."""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.graph.principal import principal_axes
from sugar_cli.methods.graph.search import QUICK_BLOCK_ROWS, nearest, require_graph_size
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.plus.network import require_moderate, unit_rows

COMPONENTS = 50
_TEMPERATURE = 0.1
_BALANCING_ROUNDS = 30
_SAMPLE_ROWS = 5000
_MOST_MISPLACED = 0.3


class PrincipalGraph(Stage):
    """Finds neighbours by cosine similarity on the first 50 principal components.

    With 50 columns or fewer, it uses the Euclidean distance on the columns themselves.
    """

    kind = "principal-graph"
    revision = 1

    neighbours: int = Field(ge=1, le=200)

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x = problem.x
        require_graph_size(len(x))
        require_moderate(x)
        if x.shape[1] > COMPONENTS:
            points = unit_rows(principal_axes(x, COMPONENTS, streams.weights)(x))[0]
        else:
            points = x - x.mean(axis=0)
        found = nearest(points, self.neighbours, progress=progress, quick=True)
        return Outcome(dict(zip(("neighbours", "distances"), found, strict=True)))

    def cost(self, shape: Shape) -> Cost:
        columns = min(shape.features, COMPONENTS)
        products = shape.rows * (shape.rows * (columns + 50) + 10 * shape.features * columns)
        return Cost(
            cost.product_seconds(products), 4 * shape.rows * (QUICK_BLOCK_ROWS + 3 * columns)
        )


def class_shares(known: Supervision) -> Floats:
    """An estimate of each class's share of all rows, from the labels.

    It is the posterior mean under a prior that gives even odds to equal shares and to arbitrary
    ones. A few labels say little about the shares, and a wrong estimate pushes rows into the wrong
    class.
    """
    from scipy.special import expit, gammaln

    classes = known.class_count
    counts = np.bincount(known.labels, minlength=classes)
    if_any = gammaln(classes) + gammaln(counts + 1).sum() - gammaln(counts.sum() + classes)
    equal = expit(-counts.sum() * np.log(classes) - if_any)
    return equal / classes + (1 - equal) * (counts + 1) / (counts.sum() + classes)


def class_means(x: Floats, known: Supervision) -> Floats:
    """The mean labelled row of each class that has a label, in class order."""
    classes = np.unique(known.labels)
    return np.array([x[known.rows[known.labels == each]].mean(axis=0) for each in classes])


def shares_are_plausible(x: Floats, known: Supervision) -> bool:
    """Whether the estimated class shares agree with those of a nearest-mean classifier.

    They agree if fewer than 30% of the rows would have to change class to match. They disagree if,
    say, a rare class was given as many labels as a common one. Propagation would then spread the
    rare class over rows of the common one.
    """
    classes, means = np.unique(known.labels), class_means(x, known)
    sample = x[:: max(1, len(x) // _SAMPLE_ROWS)]
    closest = (np.vecdot(means, means) - 2 * sample @ means.T).argmin(axis=1)
    found = np.bincount(classes[closest], minlength=known.class_count) / len(sample)
    return bool(np.abs(found - class_shares(known)).sum() / 2 < _MOST_MISPLACED)


def poisson_scores(graph: Arrays, known: Supervision, sweeps: int) -> Floats:
    """Poisson learning (Calder et al., 2020): Jacobi sweeps on Lu = b, with labels as sources.

    Unlike plain label propagation, its scores do not flatten out a few edges away from a label.
    """
    from scipy import sparse

    neighbours, distances = graph["neighbours"], graph["distances"]
    rows, count = neighbours.shape
    heat = np.exp(-4 * distances / np.maximum(distances[:, -1:], 1e-30))
    starts = np.arange(0, rows * count + 1, count)
    weights = sparse.csr_array((heat.ravel(), neighbours.ravel(), starts), (rows, rows))
    weights = weights + weights.T
    degrees = weights.sum(axis=1)
    walk = sparse.diags_array(1 / degrees) @ weights

    units = np.eye(known.class_count, dtype=np.float32)[known.labels]
    units /= np.maximum(1, units.sum(axis=0))
    sources = np.zeros((rows, known.class_count), np.float32)
    sources[known.rows] = (units - units.mean(axis=1, keepdims=True)) / degrees[known.rows, None]
    scores = sources
    for _ in range(sweeps):
        scores = walk @ scores
        scores += sources
    return scores


def first_guesses(graph: Arrays, known: Supervision) -> Floats:
    """Each row's class probabilities, reweighted to match the estimated class shares."""
    # The fewer labels there are per row, the more sweeps they need to cover the graph.
    sweeps = int(np.clip(2 * len(graph["neighbours"]) / len(known.rows), 20, 300))
    scores, shares = poisson_scores(graph, known, sweeps), class_shares(known).astype(np.float32)
    guesses = softmax(scores / (_TEMPERATURE * scores.std() + 1e-30))
    for _ in range(_BALANCING_ROUNDS):
        guesses *= shares / guesses.mean(axis=0)
        guesses /= guesses.sum(axis=1, keepdims=True)
    return guesses
