"""The k-nearest-neighbour graph, as k indices and distances a row. Nothing is rows × rows."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    no_progress,
)

Metric: TypeAlias = Literal["euclidean", "cosine"]
MAX_ROWS = 200_000  # the time grows with the square of the rows
_BLOCK_CELLS = 12_000_000  # distances held at once


def require_graph_size(rows: int) -> None:
    if not 2 <= rows <= MAX_ROWS:
        raise SugarError(f"A neighbour graph takes from 2 to {MAX_ROWS:,} rows, not {rows:,}.")


def suited_neighbours(rows: int, classes: int) -> int:
    """Ten neighbours, or fewer in a tiny table, where ten would include other classes."""
    return int(np.clip(rows // (2 * max(2, classes)), 1, 10))


def nearest(
    x: Rows, count: int, metric: Metric = "euclidean", progress: Progress = no_progress
) -> tuple[Integers, Floats]:
    """Each row's `count` nearest other rows, nearest first, and their squared distances.

    The cosine distance is the Euclidean one between rows scaled to length 1. By it, a row that has
    too few others within a right angle, as a document of rare words does, gets itself for the rest.
    """
    rows = x.shape[0]
    require_graph_size(rows)
    count = min(count, rows - 1)
    dense = isinstance(x, np.ndarray)
    norms = np.vecdot(x, x) if dense else x.multiply(x).sum(axis=1)
    # Far from the origin, float32 would lose the distances among the lengths.
    if dense and metric == "euclidean" and (mean := x.mean(axis=0)) @ mean > 0.9 * norms.mean():
        x = x - mean
        norms = np.vecdot(x, x)
    scales = 1 / np.sqrt(np.where(norms > 0, norms, 1))
    if metric == "cosine":
        norms = np.ones_like(norms)
    others = x.T if dense else x.T.tocsr()
    indices, distances = np.empty((rows, count), np.int32), np.empty((rows, count), np.float32)
    step = _BLOCK_CELLS // rows
    for start in range(0, rows, step):
        block = slice(start, start + step)
        table = (-2 * x[block]) @ others
        table = table if dense else table.toarray()
        if metric == "cosine":
            table *= scales
            table *= scales[block, None]
        table += norms
        np.fill_diagonal(table[:, block], np.inf)
        found = np.argpartition(table, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(table, found, axis=1)
        order = np.lexsort((found, near))
        indices[block] = np.take_along_axis(found, order, axis=1)
        distances[block] = np.take_along_axis(near, order, axis=1) + norms[block, None]
        progress(min(1, block.stop / rows))
    if metric == "cosine":
        unrelated = distances >= 2
        indices[unrelated], distances[unrelated] = np.nonzero(unrelated)[0], 0
    return indices, distances.clip(min=0)


class GraphSettings(Settings):
    neighbours: Annotated[int, Field(ge=1, le=200)] = 10
    metric: Metric = "euclidean"


class NeighbourGraph(GraphSettings, Stage):
    """Gives the arrays `neighbours` and `distances` of `nearest`."""

    kind = "neighbour-graph"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        indices, distances = nearest(problem.x, self.neighbours, self.metric, progress)
        return Outcome({"neighbours": indices, "distances": distances})

    def cost(self, shape: Shape) -> Cost:
        cells = shape.rows**2  # choosing among them takes as long as some 150 multiply-adds each
        return Cost(
            cost.product_seconds(cells * (shape.features + 150)), 24 * min(cells, _BLOCK_CELLS)
        )
