"""Training on a user's rows, through the same stages as an experiment."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sugar_cli.core.arrays import Arrays, Booleans, Floats, Integers, Rows
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import threads
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.methods import registry
from sugar_cli.methods.base import Problem, Progress, Shape, Streams, no_progress, part_of
from sugar_cli.model.choices import Choices
from sugar_cli.model.model import Model
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs
from sugar_cli.tables.values import Values

_SAMPLE_STREAM = 7
_MOST_MORE_ROWS, _BLOCK_ROWS = 1_000_000, 50_000


@dataclass(frozen=True)
class Examples:
    """Raw rows, a class number or `UNLABELLED` for each, and pairs.

    `weights` has a number for each row, which is positive wherever there is a label.
    """

    x: Values | Rows
    labels: Integers
    class_count: int
    pairs: Pairs = field(default_factory=Pairs)
    weights: Floats | None = None

    @property
    def labelled(self) -> Integers:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def unlabelled(self) -> Integers:
        return np.flatnonzero(self.labels == UNLABELLED)

    @property
    def known(self) -> Booleans:
        """Which rows have a label or are in a pair."""
        known = self.labels != UNLABELLED
        known[self.pairs.rows] = True
        return known

    @property
    def label_weights(self) -> Floats | None:
        """The weights of the `labelled` rows, scaled to a mean of 1, or None if they are equal."""
        if self.weights is None:
            return None
        weights = self.weights[self.labelled]
        return weights / weights.mean() if (weights != weights[:1]).any() else None

    def take(self, kept: Booleans) -> "Examples":
        """Those rows, and the pairs within them."""
        if kept.all():
            return self
        pairs = self.pairs.take(kept[self.pairs.rows[:, 0]] & kept[self.pairs.rows[:, 1]])
        renumbered = Pairs((np.cumsum(kept) - 1)[pairs.rows], pairs.similar)
        weights = None if self.weights is None else self.weights[kept]
        return Examples(self.x[kept], self.labels[kept], self.class_count, renumbered, weights)

    def without(self, rows: Integers) -> "Examples":
        kept = np.ones(len(self.labels), bool)
        kept[rows] = False
        return self.take(kept)

    def sample(self, count: int, seed: int) -> "Examples":
        return self.take(self.sampled(count, seed))

    def sampled(self, count: int, seed: int) -> Booleans:
        """Every row that has a label or is in a pair, and at most `count` of the others."""
        kept = self.known
        kept[some_of(np.flatnonzero(~kept), count, seed)] = True
        return kept


def some_of(rows: Integers, count: int, seed: int) -> Integers:
    """At most `count` of `rows`, drawn at random, in rising order."""
    return np.sort(np.random.default_rng([seed, _SAMPLE_STREAM]).permutation(rows)[:count])


class Training:
    """One training, ready to run. It has no validation rows: the schedule is fixed."""

    def __init__(self, examples: Examples, choices: Choices) -> None:
        self.choices = choices
        if examples.label_weights is not None and not choices.asked.abilities.weights:
            examples = _with_copies_for_weights(examples, choices.method)
        self.encoding = Encoding.learn(examples.x, choices.scaling, examples.labels)
        whole, kept = examples, np.ones(len(examples.labels), bool)
        if limit := choices.asked.max_unlabelled_rows:
            kept = examples.sampled(limit, choices.seed)
        examples = examples.take(kept)
        more = partial(self._encoded_blocks, whole.x, np.flatnonzero(~kept))
        x, rows, pairs = self.encoding(examples.x), examples.labelled, examples.pairs
        labels, weights = examples.labels[rows], examples.label_weights
        known = Supervision(rows, labels, examples.class_count, pairs.rows, pairs.similar, weights)
        self.problem = Problem(x, known, Split(x[:0], labels[:0]), self.encoding.kinds, more)
        self.method = method = choices.resolve(self.problem)
        self.settings = method.model_dump(mode="json")
        self.stages = method.stages() if len(rows) else method.stages_without_labels(choices.method)
        shape = Shape(x.shape[0], x.shape[1], len(rows), 0, 0, examples.class_count)
        self.seconds = [stage.cost(shape).seconds for stage in self.stages]

    def _encoded_blocks(self, x: Values | Rows, rows: Integers) -> Iterator[Floats]:
        rows = some_of(rows, _MOST_MORE_ROWS, self.choices.seed)
        for start in range(0, len(rows), _BLOCK_ROWS):
            yield self.encoding(x[rows[start : start + _BLOCK_ROWS]])

    def run(self, progress: Progress = no_progress) -> Model:
        arrays: Arrays = {}
        ends = np.cumsum([0, *self.seconds]) / sum(self.seconds)
        with threads(self.choices.jobs):
            for place, stage in enumerate(self.stages):
                streams = Streams.of(self.choices.seed, place)
                report = part_of(progress, ends[place], ends[place + 1])
                arrays = stage.run(self.problem, arrays, streams, report).arrays
        return Model(self.choices.method, self.settings, self.choices.seed, self.encoding, arrays)

    def pair_warning(self) -> str | None:
        """Why the pairs will have little or no effect, if so."""
        if not len(self.problem.supervision.pairs):
            return None
        return self.method.pair_warning(self.choices.method, self.problem)


def _with_copies_for_weights(examples: Examples, method: str) -> Examples:
    """For a method that cannot weigh labels. Only the counts of a bootstrap sample are accepted.

    scikit-learn's bagging gives its sample in that form to any estimator that takes weights.
    """
    rows, every = examples.labelled, np.arange(len(examples.labels))
    counts = np.asarray(examples.weights)[rows]
    if (counts % 1).any() or counts.sum() > len(every):
        able = [name for name in registry.table_methods() if registry.abilities(name).weights]
        advice = f", or use the method {' or '.join(able)}" if able else ""
        raise SugarError(f"{method} cannot weigh labels. Leave the weights out{advice}.")
    taken = np.concatenate((every, np.repeat(rows, counts.astype(np.int64) - 1)))
    return Examples(examples.x[taken], examples.labels[taken], examples.class_count, examples.pairs)
