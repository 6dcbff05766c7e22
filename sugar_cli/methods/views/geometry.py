"""What needs no labels: the views of the rows, and the graph of their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sugar_cli.core.arrays import Arrays, FeatureKind, Floats, Integers, Rows
from sugar_cli.core.terms import terms_of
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
from sugar_cli.methods.committee.groups import LEAST_ROWS, close_groups, group_means
from sugar_cli.methods.graph.search import nearest

MOST_UNLABELLED = 10_000
_MOST_GRAPH_ROWS = 25_000  # a table has more only if most of them are labelled
_TOPICS, _DIRECTIONS = 100, 128
_TOPIC_WEIGHT = 0.7  # beside the embedding's 1
_ONWARD = 0.85
_STEPS = 8
_ROWS_A_NEIGHBOUR = 10
_NARROWNESS = 4.0
_MOST_ANCHORS = 400
_GROUPED_ROWS = 3000
_LEAST_VARIETY = 6  # different values in a column: five texts and the gap


def embedding_columns(kinds: Sequence[FeatureKind] | None, x: Rows) -> Integers:
    """The places of the embedding's features. With no text or pictures, they are all of them."""
    places = np.flatnonzero([kind == "embedding" for kind in kinds or ()])
    return places if len(places) or terms_of(x).shape[1] else np.arange(x.shape[1])


@dataclass(frozen=True)
class Geometry:
    """The result of `Neighbourhoods`, with the rows `x` that it was found for.

    `points` place the rows by their embedding and their `topics` together, and `smooth` are those
    points averaged along the graph. `landmarks` are the mean embeddings of small groups of rows.
    """

    x: Floats
    columns: Integers
    centre: Floats
    topics: Floats
    points: Floats
    neighbours: Integers
    smooth: Floats
    landmarks: Floats

    @cached_property
    def embedding(self) -> Floats:
        return directions(self.x, self.columns, self.centre)

    def clusters(self, class_count: int) -> Floats:
        """The `smooth` points, shrunk in the directions that are too fine to part so many classes.

        A direction with the variance v is scaled by √(v / (v + u)), where u is the variance of the
        direction whose rank is half the number of classes.
        """
        lengths, axes = _axes(self.smooth)
        usual = lengths[::-1][: 1 + class_count // 2].min(initial=np.inf)
        return unit(self.smooth @ (axes * lengths / np.sqrt(lengths**2 + usual**2 + 1e-12)))

    @cached_property
    def nearby(self) -> Floats:
        """Each row's nearness to some of the `smooth` points, which parts even small clusters."""
        return unit(bumps(self.smooth, self.smooth[:: 1 + len(self.smooth) // _MOST_ANCHORS]))

    @property
    def terms(self) -> Rows:
        return terms_of(self.x)


class Neighbourhoods(Stage):
    """Makes the arrays of a `Geometry`."""

    kind = "neighbourhoods"
    revision = 2

    neighbours: int

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, random = problem.x, streams.weights
        columns = embedding_columns(problem.kinds, x)
        centre = x.mean(axis=0, dtype=np.float64)[columns].astype(np.float32)
        embedding = directions(x, columns, centre)
        points = topics = unit(principal_components(terms_of(x), _TOPICS, random))
        if len(columns):
            both = np.hstack((embedding, _TOPIC_WEIGHT * topics))
            points = unit(principal_components(both, _DIRECTIONS, random))
        count = min(self.neighbours, len(x) // _ROWS_A_NEIGHBOUR) * (len(x) <= _MOST_GRAPH_ROWS)
        neighbours = np.empty((len(x), 0), np.int32)
        if count:
            neighbours = nearest(points, count, progress=progress)[0]
        smooth = smoothed(points, neighbours, _ONWARD)
        arrays = {"columns": columns, "centre": centre, "topics": topics, "points": points}
        arrays |= {"neighbours": neighbours, "smooth": unit(smooth - smooth.mean(axis=0))}
        texts = (
            np.asarray(x).take(columns, axis=1) if "embedding" in (problem.kinds or ()) else None
        )
        return Outcome(arrays | {"landmarks": _landmarks(embedding, texts, random)})

    def cost(self, shape: Shape) -> Cost:
        pairs = shape.rows**2 * (shape.rows <= _MOST_GRAPH_ROWS)
        seconds = 0.05 + 1e-4 * shape.rows + cost.product_seconds(pairs * (_DIRECTIONS + 150))
        return Cost(seconds, 16 * shape.rows * shape.features + 24 * min(pairs, 12_000_000))


def unit(x: Floats) -> Floats:
    """The rows, scaled in place to length 1. One of length 0 stays as it is."""
    x /= np.sqrt(np.vecdot(x, x) + 1e-12)[:, None]
    return x


def directions(x: Floats, columns: Integers, centre: Floats) -> Floats:
    """In which direction each row's embedding lies from the centre."""
    embedding = np.asarray(x).take(columns, axis=1)
    embedding -= centre
    return unit(embedding)


def bumps(points: Floats, centres: Floats) -> Floats:
    """A Gaussian kernel, for rows of length 1."""
    nearness = points @ (_NARROWNESS * centres.T)
    nearness -= _NARROWNESS
    return np.exp(nearness, out=nearness)


def principal_components(x: Rows, count: int, random: np.random.Generator) -> Floats:
    """Roughly the rows' first components, by subspace iteration. Sparse rows stay sparse."""
    basis = random.standard_normal((x.shape[0], min(count, *x.shape)), np.float32)
    for _ in range(2):
        basis = x @ (x.T @ (basis - basis.mean(axis=0)))
        basis -= basis.mean(axis=0)
        lengths, axes = _axes(basis)
        basis = basis @ (axes / np.where(lengths > 1e-5 * lengths.max(initial=0), lengths, np.inf))
    lengths, axes = _axes(x.T @ basis)
    return basis @ (axes * lengths)


def _axes(x: Floats) -> tuple[Floats, Floats]:
    """The singular values, and the right singular vectors."""
    x = x.astype(np.float64)
    squares, axes = np.linalg.eigh(x.T @ x)
    return np.sqrt(squares.clip(min=0)).astype(np.float32), axes.astype(np.float32)


def smoothed(values: Floats, neighbours: Integers, onward: float) -> Floats:
    """Each row's mean of the `values` where a random walk from it ends (personalised PageRank).

    The walk follows the links between neighbours either way, and goes on with the chance `onward`.
    """
    from scipy import sparse

    rows, count = neighbours.shape
    if not count:
        return values
    ends = np.ones(rows * count, np.float32), neighbours.ravel(), np.arange(rows + 1) * count
    links = sparse.csr_array(ends, (rows, rows))
    links = links + links.T
    step = sparse.diags_array(onward / links.sum(axis=1)) @ links
    found, staying = values, (1 - onward) * values
    for _ in range(_STEPS):
        found = step @ found + staying
    return found


def _landmarks(embedding: Floats, texts: Floats | None, random: np.random.Generator) -> Floats:
    """The means of groups of different rows. `texts` are the rows' features, before centring.

    One text could be solved for from its mean with copies of another, or with gaps. So a group is
    passed over if it has only a few different texts in some column.
    """
    rows = random.permutation(len(embedding))[:_GROUPED_ROWS]
    rows = np.array(list({embedding[row].tobytes(): row for row in rows}.values()))
    if len(rows) < 2 * LEAST_ROWS or not embedding.size:
        return embedding[:0]
    groups = close_groups(embedding[rows])
    means = unit(group_means(groups, embedding[rows])).astype(np.float32)
    if texts is None:
        return means
    return means[[_hides_each(texts[rows[groups == group]]) for group in range(len(means))]]


def _hides_each(texts: Floats) -> bool:
    """Whether each feature has many different values in these rows, or the same in all."""
    variety = 1 + np.count_nonzero(np.diff(np.sort(texts, axis=0), axis=0), axis=0)
    return bool(((variety == 1) | (variety >= _LEAST_VARIETY)).all())
