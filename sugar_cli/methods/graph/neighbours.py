"""The k-nearest-neighbour graph as a stage. It is stored as k indices and distances per row."""

from typing import Annotated

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays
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
from sugar_cli.methods.graph.search import BLOCK_CELLS, Metric, nearest


def suited_neighbours(rows: int, classes: int) -> int:
    """Ten neighbours, or fewer in a tiny table, where ten would include other classes."""
    return int(np.clip(rows // (2 * max(2, classes)), 1, 10))


class GraphSettings(Settings):
    neighbours: Annotated[int, Field(ge=1, le=200)] = 10
    metric: Metric = "euclidean"


class NeighbourGraph(GraphSettings, Stage):
    """Makes the arrays `neighbours` and `distances`, as `nearest` returns them."""

    kind = "neighbour-graph"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    @property
    def is_random(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        indices, distances = nearest(problem.x, self.neighbours, self.metric, progress)
        return Outcome({"neighbours": indices, "distances": distances})

    def cost(self, shape: Shape) -> Cost:
        cells = shape.rows**2  # selecting among them costs about 150 multiply-adds per cell
        return Cost(
            cost.product_seconds(cells * (2 * shape.features + 150)), 24 * min(cells, BLOCK_CELLS)
        )


class NoGraph(Stage):
    """Takes the graph's place in a chain that needs no graph.

    A stage's random numbers depend on its place, so runs with and without a graph stay comparable.
    """

    kind = "no-graph"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        return Outcome()

    def cost(self, shape: Shape) -> Cost:
        return Cost(0, 0)
