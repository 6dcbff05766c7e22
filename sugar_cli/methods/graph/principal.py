"""Principal components, and the two simple baselines of the pairs benchmark: `pca` and `raw`."""

from collections.abc import Callable

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Abilities,
    Cost,
    Method,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    Units,
    no_progress,
)
from sugar_cli.methods.nn.batches import map_blocks

GRAPH_COMPONENTS = 50
GRAPH_ROWS = 50_000  # the time to build a graph grows with the square of the rows
_SAMPLE_ROWS = 20_000
_SHORTEST = 1e-6


def principal_directions(
    x: Floats, count: int, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """A sample's mean, and the singular values and axes of its first `count` components."""
    from sklearn.utils.extmath import randomized_svd

    sample = x[random.permutation(len(x))[:_SAMPLE_ROWS]]
    mean = sample.mean(axis=0)
    _, values, axes = randomized_svd(sample - mean, count, random_state=int(random.integers(2**31)))
    return mean, values, axes


def principal_axes(
    x: Floats, count: int, random: np.random.Generator
) -> Callable[[Floats], Floats]:
    """A function that maps rows to their first `count` principal components, at most."""
    mean, _, axes = principal_directions(x, count, random)
    return lambda rows: map_blocks(lambda block: (block - mean) @ axes.T, rows)


def graph_points(x: Floats, random: np.random.Generator) -> Floats:
    """The rows, placed so that their Euclidean distances say which of them are neighbours.

    With over 50 columns, they are the first 50 principal components, scaled to length 1.
    """
    if x.shape[1] <= GRAPH_COMPONENTS:
        return x - x.mean(axis=0)
    points = principal_axes(x, GRAPH_COMPONENTS, random)(x)
    return points / np.sqrt(np.vecdot(points, points) + _SHORTEST**2)[:, None]


class ComponentSettings(Settings):
    components: Units | None = 50  # None keeps the original columns


class Components(ComponentSettings, Stage):
    kind = "components"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        if self.components is None:
            return Outcome(encode=np.asarray)
        return Outcome(encode=principal_axes(problem.x, self.components, streams.weights))

    def cost(self, shape: Shape) -> Cost:
        cells = min(shape.rows, _SAMPLE_ROWS) * shape.features
        return Cost(cost.product_seconds(20 * cells * (self.components or 1)), 8 * cells)


class PrincipalComponents(ComponentSettings, Method):
    @property
    def abilities(self) -> Abilities:
        return Abilities(classes=False, codes=True, without_labels=True)

    def stages(self) -> tuple[Stage, ...]:
        return (Components.from_method(self),)
