"""The neighbour graph of sugar-plus."""

from pydantic import Field

from sugar_cli.core.arrays import Arrays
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
from sugar_cli.methods.graph.principal import GRAPH_COMPONENTS, graph_points
from sugar_cli.methods.graph.search import QUICK_BLOCK_ROWS, nearest, require_graph_size
from sugar_cli.methods.plus.network import require_float32_range


class PrincipalGraph(Stage):
    """Finds neighbours by cosine similarity on the first 50 principal components.

    With 50 columns or fewer, it uses the Euclidean distance on the columns themselves.
    """

    kind = "principal-graph"
    revision = 2

    neighbours: int = Field(ge=1, le=200)

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x = problem.x
        require_graph_size(len(x))
        require_float32_range(x)
        points = graph_points(x, streams.weights)
        found = nearest(points, self.neighbours, progress=progress, quick=True)
        return Outcome(dict(zip(("neighbours", "distances"), found, strict=True)))

    def cost(self, shape: Shape) -> Cost:
        columns = min(shape.features, GRAPH_COMPONENTS)
        products = shape.rows * (shape.rows * (columns + 50) + 10 * shape.features * columns)
        return Cost(
            cost.product_seconds(2 * products), 4 * shape.rows * (QUICK_BLOCK_ROWS + 3 * columns)
        )
