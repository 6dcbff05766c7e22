"""Active learning: a query strategy chooses, in rounds, which training rows get a label.

The protocol plays the person who labels: it knows every row's class, and gives a strategy only the
classes of the rows that were chosen before. `balanced` alone sees them all, as many papers' draws
do. Each round is cached as a stage is, so trials share their earlier rounds, whatever their method
and their number of labels.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.stratify import class_ranks
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.scaling import ScalingName
from sugar_cli.methods import cost
from sugar_cli.methods.base import Cost, Settings, Shape
from sugar_cli.methods.default import default_method
from sugar_cli.methods.graph.principal import graph_points
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.values import Values

Strategy: TypeAlias = Literal["random", "suggest", "margin", "k-means", "balanced"]
CHOSEN = "chosen_rows"  # the name of the array that a round hands on
MOST_ROUNDS = 100
MODEL = default_method({}, guided=True)
_REVISIONS = {"suggest": 3, "margin": 2, "k-means": 2, "balanced": 2}
_POOL_ROWS = 5000  # the baselines consider as many rows as `sugar suggest` does
_K_MEANS_STARTS = 3


@dataclass(frozen=True)
class Pool:
    """The raw training rows whose class is known, in the order in which chance would label them."""

    x: Values | Floats
    y: Integers
    scaling: ScalingName = "auto"


class LabellingRound(Settings):
    """Adds `count` rows to the `before` that have a label.

    `identities` bring the revisions of the model that it trains, if any, into its key. Raise a
    strategy's revision with any change to its rows, those of `sugar suggest` included.
    """

    kind: ClassVar[str] = "labelling"

    chooser: Strategy
    before: int
    count: int
    identities: tuple[str, ...]

    @property
    def revision(self) -> int:
        return _REVISIONS[self.chooser]

    def choose(self, pool: Pool, earlier: Integers | None, seed: int) -> Integers:
        """The places in the pool of all rows chosen so far, in the order of their choice."""
        if self.chooser == "balanced":
            return _round_robin(pool.y)[: self.before + self.count]
        earlier = np.zeros(0, np.int64) if earlier is None else earlier
        classes, answers = np.unique(pool.y[earlier], return_inverse=True)
        labels = np.full(len(pool.y), UNLABELLED)
        labels[earlier] = answers
        examples = Examples(pool.x, labels, len(classes))
        choices = Choices(MODEL, {"scaling": pool.scaling}, seed)
        strategies = {"suggest": _suggested, "margin": _smallest_margins, "k-means": _medoids}
        rows = strategies[self.chooser](examples, choices, self.count)
        # A strategy may give fewer rows than were asked for, and chance then spends the rest.
        rest = np.setdiff1d(examples.unlabelled, rows)[: self.count - len(rows)]
        return np.concatenate((earlier, rows, rest))

    def cost(self, shape: Shape) -> Cost:
        rows = min(shape.rows, _POOL_ROWS)
        costs = [Cost(0.05 + cost.product_seconds(200 * rows**2), 8 * rows**2)]
        if self.before:
            trained = replace(shape, rows=rows, labels=self.before, valid_rows=0, test_rows=rows)
            costs += [stage.cost(trained) for stage in Choices(MODEL, {}, 0).asked.stages()]
        return Cost(sum(each.seconds for each in costs), max(each.memory for each in costs))


def _round_robin(y: Integers) -> Integers:
    """The first row of each class, then the second of each, and so on."""
    return np.argsort(class_ranks(y, np.arange(len(y))), kind="stable")


def _suggested(examples: Examples, choices: Choices, count: int) -> Integers:
    from sugar_cli.study.labelling.suggestions import rows_to_label  # slow to load in a worker

    return rows_to_label(examples, choices, count).rows


def _smallest_margins(examples: Examples, choices: Choices, count: int) -> Integers:
    """The rows whose two likeliest classes are closest. There are none before two are known."""
    rows = examples.unlabelled[:_POOL_ROWS]
    if examples.class_count < 2:
        return rows[:0]
    model = Training(examples.sample(_POOL_ROWS, choices.seed), choices).run()
    second, first = np.sort(model.probabilities(examples.x[rows]), axis=1)[:, -2:].T
    return rows[np.argsort(first - second, kind="stable")[:count]]


def _medoids(examples: Examples, choices: Choices, count: int) -> Integers:
    """The row nearest to the centre of each of `count` clusters."""
    from sklearn.cluster import KMeans

    x = Encoding.learn(examples.x, choices.scaling)(examples.x[:_POOL_ROWS])
    points = graph_points(x, np.random.default_rng(choices.seed))
    clusters = min(count, len(np.unique(points, axis=0)))
    k_means = KMeans(clusters, n_init=_K_MEANS_STARTS, random_state=choices.seed)
    return np.unique(k_means.fit_transform(points).argmin(axis=0))
