"""The tables of the benchmark `tables`."""

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.features.encoding import Encoding
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.protocol.base import (
    Counts,
    Protocol,
    Scores,
    TrialRows,
    labelled_rows,
    mistakes,
    percent,
    random_order,
)
from sugar_cli.lab.protocol.encoded import encoded_rows
from sugar_cli.lab.protocol.labelling import CHOSEN, Pool
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Outcome, Problem

MOST_ROWS = 3000
TEST_SHARE = 0.3
# With at most 900 test rows, a smaller probability cannot be told from zero.
PROBABILITY_FLOOR = 1e-3
CALIBRATION_BINS = 10
_STREAM = 2016


class TableBenchmark(Protocol[LabelledTable]):
    """The seed draws the test rows and the labels, and there are no validation rows.

    Nothing is stratified, because someone who labels rows does not know their classes beforehand.
    So a class may have no label.
    """

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of training rows and of test rows."""
        rows = min(len(self.data.y), MOST_ROWS)
        test = round(TEST_SHARE * rows)
        return rows - test, test

    def parts(self, seed: int) -> tuple[Integers, Integers]:
        """The training rows and the test rows, in random order: many files are sorted by class."""
        order = random_order(len(self.data.y), [seed, _STREAM])
        test, train = np.split(order[:MOST_ROWS], [self.sizes[1]])
        return train, test

    def summary(self) -> DataSummary:
        train, test = self.sizes
        return self._summary(
            train_rows=train,
            valid_rows=0,
            test_rows=test,
            features=Encoding.learn(self.data.x[:train], "none").width,
            seed_shapes_rows=True,
            labels_shape_rows=True,
        )

    def pool(self, train_rows: int, seed: int) -> Pool:
        rows = self.parts(seed)[0][:train_rows]
        return Pool(self.data.x[rows], self.data.y[rows])

    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        train, test = self.parts(seed)
        train, test = train[: counts["train_rows"]], test[: counts["test_rows"]]
        labelled = labelled_rows(np.arange(len(train)), counts, chosen)
        return encoded_rows(self.data, (train, train[:0], test), labelled, "auto")

    def trivial_outcome(self, problem: Problem) -> Outcome | None:
        """If all the labels have one class, which many methods would refuse, predict that."""
        known = problem.supervision
        if len(np.unique(known.labels)) != 1:
            return None
        certain = np.eye(known.class_count)[known.labels[0]]
        return Outcome(
            predict=lambda x: np.full(len(x), known.labels[0]),
            probabilities=lambda x: np.tile(certain, (len(x), 1)),
        )

    def score(self, outcome: Outcome, rows: TrialRows, seed: int) -> Scores:
        """The record is kept small, with few arrays and digits, as the benchmark has thousands."""
        test = rows.test()
        probabilities = _probabilities(outcome, test, self.data.class_count)
        wrong = mistakes(outcome, test)
        metrics = outcome.metrics | {"balanced_error": balanced_error(wrong, test.y)}
        if probabilities is not None:
            metrics["log_loss"] = log_loss(probabilities, test.y)
            metrics["calibration_error"] = calibration_error(probabilities, test.y)
        rounded = {name: float(f"{value:.5g}") for name, value in metrics.items()}
        chosen = {name: values for name, values in outcome.plot_data.items() if name == CHOSEN}
        return Scores(None, percent(wrong), rounded, chosen)


def _probabilities(outcome: Outcome, split: Split, class_count: int) -> Floats | None:
    if not outcome.probabilities:
        return None
    found = np.asarray(outcome.probabilities(split.x), np.float64)
    if not np.isfinite(found).all():
        raise DivergedError("The probabilities are not finite.")
    fits = found.shape == (len(split), class_count)
    if not fits or found.min() < 0 or not np.allclose(found.sum(axis=1), 1, atol=1e-3):
        raise SugarError("The probabilities of a row must be one for each class, and sum to 1.")
    return found


def balanced_error(wrong: np.ndarray, y: Integers) -> float:
    """The mean of the classes' error rates, in percent, over the classes that `y` has."""
    return 100 * float(np.mean([wrong[y == each].mean() for each in np.unique(y)]))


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
