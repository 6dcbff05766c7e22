"""The rows that one seed gets from a table of the benchmark, and the scores of a trial on them.

Nothing is stratified, because someone who labels rows does not know their classes beforehand. So
a class may have no label. A change here changes what stored trials mean: their keys do not see it.
"""

from collections.abc import Mapping

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.lab.data.uci_files import BenchmarkTable
from sugar_cli.lab.protocol.labelling import labelled_rows
from sugar_cli.methods.base import Problem
from sugar_cli.tables.labels import UNLABELLED

MOST_ROWS = 3000
TEST_SHARE = 0.3
# With at most 900 test rows, a smaller probability cannot be told from zero.
PROBABILITY_FLOOR = 1e-3
CALIBRATION_BINS = 10
_STREAM = 2016


def sizes(table: BenchmarkTable) -> tuple[int, int]:
    """The numbers of training rows and of test rows."""
    rows = min(len(table.y), MOST_ROWS)
    test = round(TEST_SHARE * rows)
    return rows - test, test


def parts(table: BenchmarkTable, seed: int) -> tuple[Integers, Integers]:
    """The training rows and the test rows, in random order: many files are sorted by class."""
    draws = np.random.PCG64([seed, _STREAM]).random_raw(len(table.y))
    test, train = np.split(np.argsort(draws, kind="stable")[:MOST_ROWS], [sizes(table)[1]])
    return train, test


def draw(
    table: BenchmarkTable, counts: Mapping[str, int], seed: int, chosen: Integers | None = None
) -> tuple[Problem, Split]:
    """The problem and its test rows, in an encoding learned from the training rows alone."""
    train, test = parts(table, seed)
    train, test = train[: counts["train_rows"]], test[: counts["test_rows"]]
    labelled = labelled_rows(np.arange(len(train)), counts, chosen)
    labels = np.full(len(train), UNLABELLED)
    labels[labelled] = table.y[train[labelled]]
    encoding = Encoding.learn(raw := table.x[train], "auto", labels)
    x, known = encoding(raw), Supervision(labelled, labels[labelled], table.class_count)
    problem = Problem(x, known, Split(x[:0], labels[:0]), encoding.kinds)
    return problem, Split(encoding(table.x[test]), table.y[test])


def balanced_error(mistakes: np.ndarray, y: Integers) -> float:
    """The mean of the classes' error rates, in percent, over the classes that `y` has."""
    return 100 * float(np.mean([mistakes[y == each].mean() for each in np.unique(y)]))


def log_loss(probabilities: Floats, y: Integers) -> float:
    """The mean of −ln p for the true class, where p counts as at least `PROBABILITY_FLOOR`."""
    given = probabilities[np.arange(len(y)), y]
    return float(-np.log(np.maximum(given, PROBABILITY_FLOOR)).mean())


def calibration_error(probabilities: Floats, y: Integers) -> float:
    """The expected calibration error of the most probable class, in percent.

    The rows are put into bins of equal width by that class's probability. It is the gap between a
    bin's mean probability and its accuracy, averaged over the rows.
    """
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return 100 * float(np.abs(np.bincount(bins, confidence - right)).sum()) / len(y)
