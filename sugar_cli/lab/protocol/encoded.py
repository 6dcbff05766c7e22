"""Turning a table's raw rows into a trial's features."""

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.protocol.base import TrialRows
from sugar_cli.methods.base import Problem
from sugar_cli.tables.labels import UNLABELLED


def encoded_rows(
    table: LabelledTable,
    parts: tuple[Integers, Integers, Integers],
    labelled: Integers,
    scaling: ScalingName,
) -> TrialRows:
    """The training, validation and test `parts`, in an encoding learned from the first alone.

    `labelled` holds the places, among the training rows, of those that keep their label.
    """
    train, valid, test = parts
    labels = np.full(len(train), UNLABELLED)
    labels[labelled] = table.y[train[labelled]]
    encoding = Encoding.learn(raw := table.x[train], scaling, labels, terms=True)

    def split(rows: Integers) -> Split:
        return Split(encoding(table.x[rows]), table.y[rows])

    known = Supervision(labelled, labels[labelled], table.class_count)
    problem = Problem(encoding(raw), known, split(valid), encoding.kinds)
    return TrialRows(problem, problem.valid, lambda: split(test))
