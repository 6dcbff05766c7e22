"""How far to trust a model, from trainings that never saw the labels or pairs that score them."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.parallel import threads, together
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.methods.base import Progress
from sugar_cli.methods.pairs import distance_auc
from sugar_cli.model.choices import Choices
from sugar_cli.model.model import Model
from sugar_cli.model.training import Examples, Training, some_of
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.assess.plain_models import (
    FOREST,
    LOGISTIC,
    MAJORITY,
    fit_logistic,
    forest_predictions,
)
from sugar_cli.tables.pairs import Pairs

Score = TypeVar("Score")
Estimate = TypeVar("Estimate")

FOLDS = 5
LEAST_TO_SCORE = 20  # labels, or pairs
_BUDGET_SECONDS = (
    60  # by the stages' own estimates, so that a result does not depend on the machine
)
_ENOUGH_HELD_OUT = 600
_FOLD_STREAM = 5
_RANDOM_PAIRS = 2000
_COUNTED_ROWS = 2000


@dataclass(frozen=True)
class ErrorEstimate:
    """`plain` has each plain model's predictions for the held-out rows, by the model's name.

    `logistic_counts` says how many rows logistic regression gave to each class: of the held-out
    rows, and of a sample of the unlabelled ones (a mean over the folds).
    """

    held_out: HeldOut
    plain: dict[str, Integers]
    logistic_counts: tuple[Floats, Floats]

    @classmethod
    def joined(cls, folds: list["ErrorEstimate"]) -> "ErrorEstimate":
        plain = {name: np.concatenate([f.plain[name] for f in folds]) for name in folds[0].plain}
        labelled, others = np.sum([fold.logistic_counts for fold in folds], axis=0)
        return cls(HeldOut.joined([fold.held_out for fold in folds]), plain, (labelled, others))


@dataclass(frozen=True)
class PairEstimate:
    """Areas under the ROC curve of distance. `stand_in` is the kind that random pairs stood for."""

    features: float
    columns: float
    pairs: int
    stand_in: str | None


@dataclass(frozen=True)
class Plan(Generic[Estimate]):
    """A task for each fold, and how their results become one. With no task there is no estimate."""

    tasks: list[Callable[[Progress], Any]]
    joined: Callable[[list[Any]], Estimate]

    def estimate(self, results: list[Any]) -> Estimate | None:
        return self.joined(results) if results else None


def affordable_folds(training: Training) -> int:
    """As many as the budget allows, or as hold out 600 labels, which is enough for an estimate."""
    labels = len(training.problem.supervision.rows)
    enough = math.ceil(_ENOUGH_HELD_OUT * FOLDS / max(1, labels))
    return int(np.clip(_BUDGET_SECONDS // sum(training.seconds), 1, min(FOLDS, enough)))


def label_folds(examples: Examples, seed: int, folds: int) -> list[Integers]:
    """The rows that each fold holds out. There are no folds if there are too few labels."""
    rows = examples.labelled
    # A class's only label cannot be spared.
    rows = rows[np.bincount(examples.labels[rows])[examples.labels[rows]] > 1]
    if len(rows) < LEAST_TO_SCORE:
        return []
    return [np.sort(rows[fold]) for fold in _held_out_folds(examples.labels[rows], seed, folds)]


def cross_validate(
    examples: Examples,
    choices: Choices,
    folds: list[Integers],
    progress: Progress,
    change: Callable[[Examples], Examples] = lambda kept: kept,
) -> HeldOut:
    """Predict each fold by a model of the other rows, which `change` may first thin out."""
    tasks = _fold_tasks(
        lambda rows: change(examples.without(rows)),
        lambda rows, training, model: _predicted(examples, rows, model),
        choices,
        folds,
    )
    with threads(choices.jobs):
        return HeldOut.joined(together(tasks, progress))


def estimate_error(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> ErrorEstimate | None:
    plan = error_plan(examples, choices, folds)
    with threads(choices.jobs):
        return plan.estimate(together(plan.tasks, progress))


def error_plan(examples: Examples, choices: Choices, folds: int) -> Plan[ErrorEstimate]:
    """A held-out row is left out altogether: of the encoding, the pre-training and the pairs."""
    held_out = label_folds(examples, choices.seed, folds)
    others = examples.x[some_of(examples.unlabelled, _COUNTED_ROWS, choices.seed)]

    def score(rows: Integers, training: Training, model: Model) -> ErrorEstimate:
        known = training.problem.supervision
        x, new = training.problem.x[known.rows], model.encoding(examples.x[rows])
        logistic = fit_logistic(x, known.labels)
        plain = {
            LOGISTIC: logistic.predict(new),
            FOREST: forest_predictions(x, known.labels, new, choices.seed),
            MAJORITY: np.full(len(rows), np.bincount(known.labels).argmax()),
        }
        counts = np.zeros((2, examples.class_count))
        np.add.at(counts[0], plain[LOGISTIC], 1)
        if len(others):
            np.add.at(counts[1], logistic.predict(model.encoding(others)), 1 / len(held_out))
        return ErrorEstimate(_predicted(examples, rows, model), plain, (counts[0], counts[1]))

    return Plan(_fold_tasks(examples.without, score, choices, held_out), ErrorEstimate.joined)


def auc_plan(examples: Examples, choices: Choices, folds: int) -> Plan[PairEstimate]:
    """The mean over folds. With hardly any pairs of one kind, random pairs take their place."""
    pairs = examples.pairs
    sizes = np.bincount(pairs.similar, minlength=2)
    lacking = int(sizes.argmin()) if sizes.min() < FOLDS else None
    usable = np.flatnonzero(pairs.similar != lacking)
    held_out = []
    if len(usable) >= LEAST_TO_SCORE:
        held_out = [usable[f] for f in _held_out_folds(pairs.similar[usable], choices.seed, folds)]

    def without(fold: Integers) -> Examples:
        return replace(examples, pairs=pairs.take(np.delete(np.arange(len(pairs)), fold)))

    def score(fold: Integers, training: Training, model: Model) -> list[float]:
        scored = pairs.take(fold)
        if lacking is not None:
            scored = _with_random_pairs(scored, bool(lacking), len(examples.x), choices.seed)
        rows, ends = np.unique(scored.rows.ravel(), return_inverse=True)
        x = model.encoding(examples.x[rows])
        return [
            distance_auc(z, ends.reshape(-1, 2), scored.similar)
            for z in (model.trained.encode(x), x)
        ]

    def joined(scores: list[list[float]]) -> PairEstimate:
        features, columns = np.mean(scores, axis=0)
        stand_in = None if lacking is None else ("dissimilar", "similar")[lacking]
        return PairEstimate(features, columns, sum(map(len, held_out)), stand_in)

    return Plan(_fold_tasks(without, score, choices, held_out), joined)


def _fold_tasks(
    without: Callable[[Integers], Examples],
    score: Callable[[Integers, Training, Model], Score],
    choices: Choices,
    folds: list[Integers],
) -> list[Callable[[Progress], Score]]:
    """Each task trains `without` its fold, and has `score` judge that model on the fold."""
    preparing = threading.Lock()  # it copies the whole table, which may be far more than is kept

    def task(fold: Integers, report: Progress) -> Score:
        with preparing:
            training = Training(without(fold), choices)
        return score(fold, training, training.run(report))

    return [partial(task, fold) for fold in folds]


def _predicted(examples: Examples, rows: Integers, model: Model) -> HeldOut:
    return HeldOut(rows, examples.labels[rows], model.probabilities(examples.x[rows]))


def _held_out_folds(classes: Integers, seed: int, folds: int) -> list[Integers]:
    """The first `folds` of five stratified folds."""
    draws = np.random.default_rng([seed, _FOLD_STREAM]).permutation(len(classes)).argsort()
    return stratified_folds(classes, draws, FOLDS)[:folds]


def _with_random_pairs(pairs: Pairs, similar: bool, rows: int, seed: int) -> Pairs:
    random = np.random.default_rng([seed, _FOLD_STREAM, 1])
    first = random.integers(rows, size=_RANDOM_PAIRS)
    second = (first + random.integers(1, rows, size=_RANDOM_PAIRS)) % rows
    return Pairs(
        np.concatenate((pairs.rows, np.column_stack((first, second)))),
        np.concatenate((pairs.similar, np.full(_RANDOM_PAIRS, similar))),
    )
