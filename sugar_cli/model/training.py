"""Training on a user's rows. The work that needs no labels is shared by all its folds."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from sugar_cli.core.arrays import Arrays, Booleans, Floats, Rows
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import threads
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.methods import registry
from sugar_cli.methods.base import Problem, Progress, Stage, no_progress, part_of
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.model import Model
from sugar_cli.model.trainer import run_stages, stage_seconds
from sugar_cli.tables.values import Values

_MOST_MORE_ROWS, _BLOCK_ROWS = 1_000_000, 50_000


class EncodedTable:
    """What needs no labels: the encoding, the features of the `rows` to train on, and any graph."""

    def __init__(self, examples: Examples, choices: Choices) -> None:
        self.values, self.seed = examples.x, choices.seed
        self.encoding = Encoding.learn(
            examples.x, choices.scaling, terms=choices.asked.abilities.terms
        )
        limit = choices.asked.max_unlabelled_rows
        self.rows = examples.sampled(limit or len(examples.labels), choices.seed)
        with threads(choices.jobs):
            self.x: Rows = self.encoding(examples.take(self.rows).x)
        self._arrays: dict[object, Arrays] = {}
        self._lock = threading.Lock()

    def more_rows(self, encoding: Encoding) -> Iterator[Floats]:
        """The rows that were left out, encoded a block at a time."""
        rows = some_of(np.flatnonzero(~self.rows), _MOST_MORE_ROWS, self.seed)
        for start in range(0, len(rows), _BLOCK_ROWS):
            yield encoding(self.values[rows[start : start + _BLOCK_ROWS]])

    def arrays(
        self, stages: tuple[Stage, ...], problem: Problem, encoding: Encoding, progress: Progress
    ) -> Arrays:
        """The result of stages that read no labels, on all of `x` as `encoding` emphasises it."""
        # A method that reads terms has no use here for the features that may be emphasised.
        key = stages, () if encoding.has_terms else encoding.emphasised
        with self._lock:
            if key not in self._arrays:
                self._arrays[key] = run_stages(stages, problem, self.seed, progress).arrays
        return self._arrays[key]


class Training:
    """One training, ready to run. It has no validation rows: the schedule is fixed."""

    def __init__(
        self,
        examples: Examples,
        choices: Choices,
        table: EncodedTable | None = None,
        used: Booleans | None = None,
    ) -> None:
        """`table` comes from a training on the same rows. Only the rows `used` are trained on."""
        if examples.label_weights is not None and not choices.asked.abilities.weights:
            examples = _with_copies_for_weights(examples, choices.method)
        self.examples, self.choices = examples, choices
        self.table = table = table or EncodedTable(examples, choices)
        x, kept = table.x, table.rows
        if used is not None:
            x, kept = x[used[kept]], kept & used
        known = _supervision(replace(examples, x=kept).take(kept))
        if examples.has_names and choices.asked.abilities.names:
            names = table.encoding.of_texts(examples.class_texts, Values.of(examples.x).columns)
            known = replace(known, names=names)
        self.encoding = table.encoding
        if choices.scaling == "auto":
            self.encoding = table.encoding.with_emphasis(x, known.rows, known.labels)
            x = self.encoding.emphasise(x)
        more_rows = partial(table.more_rows, self.encoding) if used is None else tuple
        none = Split(x[:0], known.labels[:0])
        self.problem = Problem(x, known, none, self.encoding.kinds, more_rows)
        self.method = method = choices.resolve(self.problem)
        self.settings = method.model_dump(mode="json")
        labelled = len(known.rows) > 0 or known.names is not None
        self.stages = method.stages() if labelled else method.stages_without_labels(choices.method)
        self.seconds = stage_seconds(self.stages, self.problem)
        self._shared = _without_labels(self.stages) if used is None else ()

    def with_fewer(self, examples: Examples, used: Booleans | None = None) -> "Training":
        """A training on the same table, with only some of its labels, pairs or rows."""
        return Training(examples, self.choices, self.table, used)

    def shared_arrays(self, progress: Progress = no_progress) -> Arrays:
        """Runs the first stages, if they read no labels and no other training has run them."""
        with threads(self.choices.jobs):
            return self.table.arrays(self._shared, self.problem, self.encoding, progress)

    @property
    def shared_seconds(self) -> float:
        return sum(self.seconds[: len(self._shared)])

    def run(self, progress: Progress = no_progress) -> Model:
        choices, part = self.choices, self.shared_seconds / sum(self.seconds)
        parent, rest = self.shared_arrays(part_of(progress, 0, part)), part_of(progress, part, 1)
        with threads(choices.jobs):
            outcome = run_stages(
                self.stages,
                self.problem,
                choices.seed,
                rest,
                start=len(self._shared),
                parent=parent,
            )
        return Model(choices.method, self.settings, choices.seed, self.encoding, outcome.arrays)

    def pair_warning(self) -> str | None:
        """Why the pairs will have little or no effect, if so."""
        if not len(self.problem.supervision.pairs):
            return None
        return self.method.pair_warning(self.choices.method, self.problem)


def _supervision(examples: Examples) -> Supervision:
    rows, pairs, weights = examples.labelled, examples.pairs, examples.label_weights
    labels = examples.labels[rows]
    return Supervision(rows, labels, examples.class_count, pairs.rows, pairs.similar, weights)


def _without_labels(stages: Sequence[Stage]) -> tuple[Stage, ...]:
    return tuple(takewhile(lambda stage: not stage.reads_labels, stages))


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
