"""The class targets of sugar-plus: a row's label if it has one, and otherwise a soft pseudo-label.

The pseudo-labels start as the committee's predictions. Self-training later mixes in the network's
own, which are smoothed over the neighbour graph, aligned to the committee's class shares
(distribution alignment) and sharpened.

On very noisy rows, unsure predictions can make the network ever less sure, until it predicts one
class for all. It then gets even its labels wrong, and self-training ends there.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.committee.labels import class_weights

_NEIGHBOUR_WEIGHTS = 0.3, 0.0  # the neighbours' part of a prediction, early and late
_MEAN_RATE = 0.05  # a batch's weight in a running mean
_COLLAPSED = 0.5  # an error on the labels, relative to that of always guessing the commonest class


@dataclass(frozen=True)
class SelfTraining:
    """The schedule of self-training. Times are fractions of the training."""

    start: float  # until then, all pseudo-labels come from the committee
    fading: tuple[float, float]  # when the neighbours' weight starts to fall, and reaches 0
    sharpness: float  # the power to which a prediction is raised
    balance: float  # from 0 to 1: the strength of the alignment to the committee's class shares


PLAIN_SCHEDULE = SelfTraining(0.2, (0.2, 0.7), 2, 1)
# Less sharpening keeps uncertain rows uncertain for longer, so early mistakes can be corrected.
BATCH_NORM_SCHEDULE = SelfTraining(0.05, (0, 0.3), 1.15, 0.3)


@dataclass(frozen=True)
class PseudoLabels:
    """The committee's predictions for the unlabelled rows, in order, and the graph of all rows.

    `trust`, from 0 to 1, is the weight of the network's own predictions in self-training.
    """

    probabilities: Floats
    neighbours: Integers | None
    trust: float


class Targets:
    """Without `pseudo_labels`, unlabelled rows get only the network's own predictions."""

    def __init__(
        self,
        rows: int,
        known: Supervision,
        pseudo_labels: PseudoLabels | None,
        balanced: bool,
        schedule: SelfTraining = PLAIN_SCHEDULE,
    ) -> None:
        self.pseudo_labels, self.schedule = pseudo_labels, schedule
        self.unlabelled = np.ones(rows, bool)
        self.unlabelled[known.rows] = False
        self.initial = np.full((rows, known.class_count), 1 / known.class_count, np.float32)
        self.initial[known.rows] = known.labels[:, None] == np.arange(known.class_count)
        if pseudo_labels:
            self.shares = pseudo_labels.probabilities.mean(axis=0).astype(np.float32)
            self.initial[self.unlabelled] = pseudo_labels.probabilities
            self.latest = self.initial.copy()  # each row's latest prediction, for its neighbours
            self.predicted_shares = self.shares.copy()  # a running mean
        self.label_error = 0.0  # a running mean
        self.guessing_error = 1 - np.bincount(known.labels).max() / len(known.labels)
        self.class_weights: Floats | None = None
        if balanced or known.weights is not None:
            self.class_weights = class_weights(known, balanced).astype(np.float32)
            self.row_weights = np.ones((rows, 1), np.float32)
            if known.weights is not None:
                usual = class_weights(known, False)[known.labels] * known.weights.mean()
                self.row_weights[known.rows, 0] = known.weights / usual

    @property
    def collapsed(self) -> bool:
        return bool(self.label_error > _COLLAPSED * self.guessing_error)

    def fixed(self, rows: Integers) -> Floats:
        """The targets before self-training. Without a committee, pseudo-labels are uniform."""
        return self.initial.take(rows, axis=0)

    def self_trained(
        self, rows: Integers, predict: Callable[[Integers], Floats], done: float
    ) -> Floats:
        """The `fixed` targets, mixed with the network's sharpened predictions.

        `done` is the fraction of the training that is over.
        """
        targets, pseudo_labels = self.fixed(rows), self.pseudo_labels
        if pseudo_labels and not pseudo_labels.trust:
            return targets
        unlabelled = self.unlabelled[rows]
        if not unlabelled.any():
            return targets
        wrong = predict(rows[~unlabelled]).argmax(axis=1) != targets[~unlabelled].argmax(axis=1)
        self.label_error += _MEAN_RATE * (wrong.mean() - self.label_error)
        own = predict(rows := rows[unlabelled])
        if not pseudo_labels:
            targets[unlabelled] = _sharpened(own, self.schedule.sharpness)
            return targets
        if pseudo_labels.neighbours is not None:
            weight = float(np.interp(done, self.schedule.fading, _NEIGHBOUR_WEIGHTS))
            around = self.latest.take(pseudo_labels.neighbours.take(rows, axis=0), axis=0)
            own += weight * (around.mean(axis=1) - own)
            self.latest[rows] = own
        # Sharpening would shrink the rare classes, so the class shares are aligned first.
        self.predicted_shares += _MEAN_RATE * (own.mean(axis=0) - self.predicted_shares)
        power = self.schedule.balance
        own = (own + 1e-6) * self.shares**power / (self.predicted_shares + 1e-6) ** power
        own = _sharpened(own, self.schedule.sharpness)
        targets[unlabelled] += pseudo_labels.trust * (own - targets[unlabelled])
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
