"""The data sets with published transductive splits, such as g50c."""

from collections.abc import Iterable

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.lab.protocol.base import Counts, TrialRows
from sugar_cli.lab.protocol.fixed_split import TEST, TRAIN, FixedSplit, sample
from sugar_cli.lab.protocol.folds import folds
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Problem


class Transductive(FixedSplit):
    """A method gets every row, and is tested on those that the split leaves unlabelled.

    There are no validation rows, so the validation error comes from cross-validation.
    """

    @property
    def _splits(self) -> Integers:
        assert self.data.labelled is not None
        return np.asarray(self.data.labelled)

    def summary(self) -> DataSummary:
        labels = self._splits.shape[1]
        sizes = {"split_labels": labels, "test_rows": len(self.data.train) - labels}
        return super().summary().model_copy(update=sizes)

    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        rows = Split(np.asarray(self.data.train.x), np.asarray(self.data.train.y))
        published = self._splits[counts["split"]]
        labelled = published[sample(published, counts["labels"], seed, TRAIN)]
        others = np.setdiff1d(np.arange(len(rows)), published)
        tested = others[sample(others, counts["test_rows"], seed, TEST)]
        known = Supervision(labelled, rows.y[labelled], self.data.class_count)
        problem = Problem(rows.x, known, rows.take(labelled[:0]))
        return TrialRows(problem, problem.valid, lambda: rows.take(tested))

    def folds(self, problem: Problem, seed: int) -> Iterable[tuple[Problem, Split]]:
        return folds(problem, seed)
