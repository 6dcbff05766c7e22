"""The class targets of sugar-plus: a row's label if it has one, and otherwise a guess."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.supervision import Supervision

_NEIGHBOUR_WEIGHTS = 0.3, 0.0  # they fade as the network outgrows the graph
_FORGETTING = 0.05


@dataclass(frozen=True)
class Revision:
    """How the network revises the guesses. Times are fractions of the training."""

    start: float  # until then, all guesses come from the committee
    fading: tuple[float, float]  # when the neighbours' weight starts to fall, and reaches 0
    sharpness: float  # the power to which a prediction is raised
    balance: float  # from 0 to 1: how firmly the guesses are held to the committee's class shares


FIRM = Revision(0.2, (0.2, 0.7), 2, 1)
# A doubtful guess stays doubtful for longer, so the network can still change its mind.
GENTLE = Revision(0.05, (0, 0.3), 1.15, 0.3)


@dataclass(frozen=True)
class Teaching:
    """The committee's guesses for the unlabelled rows, in their order, and the graph of all rows.

    `trust`, from 0 to 1, is how far the network may later replace those guesses by its own.
    """

    guesses: Floats
    neighbours: Integers | None
    trust: float


def class_weights(known: Supervision, balanced: bool) -> Floats:
    """How much a row of each class counts on average. A class with no label gets 0."""
    counts = np.bincount(known.labels, minlength=known.class_count)
    totals = np.bincount(known.labels, known.weights, known.class_count)
    weights = ((counts > 0) if balanced else totals) / np.maximum(1, counts)
    return weights * counts.sum() / (weights @ counts)


class Targets:
    """With no `teaching`, the guesses are the network's own."""

    def __init__(
        self,
        rows: int,
        known: Supervision,
        teaching: Teaching | None,
        balanced: bool,
        revision: Revision = FIRM,
    ) -> None:
        self.teaching, self.taught, self.revision = teaching, teaching is not None, revision
        self.is_open = np.ones(rows, bool)
        self.is_open[known.rows] = False
        self.initial = np.full((rows, known.class_count), 1 / known.class_count, np.float32)
        self.initial[known.rows] = known.labels[:, None] == np.arange(known.class_count)
        if teaching:
            self.shares = teaching.guesses.mean(axis=0).astype(np.float32)
            self.initial[self.is_open] = teaching.guesses
            self.latest = self.initial.copy()  # each row's latest guess, for its neighbours
            self.usual = self.shares.copy()  # the running mean of the network's predictions
        self.class_weights: Floats | None = None
        if balanced or known.weights is not None:
            self.class_weights = class_weights(known, balanced).astype(np.float32)
            self.row_weights = np.ones((rows, 1), np.float32)
            if known.weights is not None:
                usual = class_weights(known, False)[known.labels] * known.weights.mean()
                self.row_weights[known.rows, 0] = known.weights / usual

    def first(self, rows: Integers) -> Floats:
        """The committee's guesses. With none, an unlabelled row gets a uniform target."""
        return self.initial[rows]

    def revised(
        self,
        rows: Integers,
        predict: Callable[[Integers], Floats],
        done: float,
        typical: int | None = None,
    ) -> Floats:
        """Those guesses mixed, as far as it is trusted, with the network's sharpened prediction.

        `done` is the fraction of the training that is over. Only the first `typical` rows, by
        default all, show how often the network predicts each class.
        """
        targets, is_open = self.initial[rows], self.is_open[rows]
        teaching, rows = self.teaching, rows[is_open]
        if not len(rows) or (teaching and not teaching.trust):
            return targets
        own = predict(rows)
        if not teaching:
            targets[is_open] = _sharpened(own, self.revision.sharpness)
            return targets
        if teaching.neighbours is not None:
            weight = float(np.interp(done, self.revision.fading, _NEIGHBOUR_WEIGHTS))
            own += weight * (self.latest[teaching.neighbours[rows]].mean(axis=1) - own)
            self.latest[rows] = own
        # Sharpening drains the rare classes, so the guesses are held to the committee's shares.
        if count := np.count_nonzero(is_open[:typical]):
            self.usual += _FORGETTING * (own[:count].mean(axis=0) - self.usual)
        power = self.revision.balance
        own = (own + 1e-6) * self.shares**power / (self.usual + 1e-6) ** power
        own = _sharpened(own, self.revision.sharpness)
        targets[is_open] += teaching.trust * (own - targets[is_open])
        return targets

    def weighted(self, rows: Integers, targets: Floats) -> tuple[Floats, Floats | None]:
        """Targets and a column of weights, whose cross-entropy counts each class by its weight."""
        if self.class_weights is None:
            return targets, None
        targets = targets * self.class_weights
        totals = targets.sum(axis=1, keepdims=True)
        return targets / totals, totals * self.row_weights[rows]


def _sharpened(probabilities: Floats, power: float) -> Floats:
    raised = probabilities**power
    return raised / raised.sum(axis=1, keepdims=True)
