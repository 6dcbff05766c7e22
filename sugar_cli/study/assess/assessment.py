"""How far to trust a model, from trainings that never saw the labels or pairs that score them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.parallel import threads, together
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.methods.base import Progress, no_progress, part_of
from sugar_cli.methods.pairs import distance_auc
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.model import Model
from sugar_cli.model.training import Training
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.assess.plain_models import (
    FOREST,
    LOGISTIC,
    MAJORITY,
    fit_logistic,
    forest_predictions,
)
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs

Estimate = TypeVar("Estimate")

FOLDS = 5
LEAST_TO_SCORE = 20  # labels, or pairs
# By the stages' own estimates, so that a result does not depend on the machine.
_BUDGET_SECONDS = 60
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
class Assessed:
    """The model, trained on every label. With classes it may have an `estimate`, and without them
    a `pair_estimate`. Either scored `folds` folds."""

    training: Training
    model: Model
    folds: int
    estimate: ErrorEstimate | None
    pair_estimate: PairEstimate | None

    @property
    def main_settings(self) -> tuple[str, ...]:
        return self.training.method.main_settings(labelled=self.training.examples.class_count > 0)


@dataclass(frozen=True)
class _Plan(Generic[Estimate]):
    """A task for each fold, and how their results become one. With no task there is no estimate."""

    tasks: list[Callable[[Progress], Any]]
    joined: Callable[[list[Any]], Estimate]

    def estimate(self, results: list[Any]) -> Estimate | None:
        return self.joined(results) if results else None


def train_and_assess(
    examples: Examples,
    choices: Choices,
    warn: Callable[[str], None],
    progress: Progress = no_progress,
) -> Assessed:
    training = Training(examples, choices)
    choices.refuse_ignored(training.method, training.problem)
    if warning := training.pair_warning():
        warn(warning)
    folds, classifies = affordable_folds(training), examples.class_count > 0
    plan = (_error_plan if classifies else _auc_plan)(training, folds)
    model, *scores = run_folds(training, [training.run, *plan.tasks], progress)
    found: Any = plan.estimate(scores)
    return Assessed(training, model, folds, *((found, None) if classifies else (None, found)))


def run_folds(
    training: Training, tasks: Sequence[Callable[[Progress], Any]], progress: Progress
) -> list[Any]:
    """Runs tasks that each train on the table of `training`, after the work that they share."""
    shared = training.shared_seconds
    part = shared / (shared + len(tasks) * (sum(training.seconds) - shared) or 1)
    training.shared_arrays(part_of(progress, 0, part))
    with threads(training.choices.jobs):
        return together(tasks, part_of(progress, part, 1))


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


def without_fold(training: Training, fold: Integers, hidden: Integers | None = None) -> Training:
    """The training without the fold's labels and pairs, and without the labels `hidden`.

    The fold's rows become unlabelled rows, like those that the user will predict. If the table has
    none, only new rows can be predicted, and so the fold's rows are left out.
    """
    examples = training.examples
    fewer = examples.without_labels(fold).without_pairs(fold)
    used = fewer.labels != UNLABELLED if not len(examples.unlabelled) else None
    return training.with_fewer(fewer if hidden is None else fewer.without_labels(hidden), used)


def cross_validate(
    training: Training,
    folds: list[Integers],
    progress: Progress,
    without: Callable[[Training, Integers], Training] = without_fold,
) -> HeldOut:
    """Predicts each fold by a model that was trained `without` it."""

    def task(fold: Integers, report: Progress) -> HeldOut:
        return _predicted(training.examples, fold, without(training, fold).run(report))

    return HeldOut.joined(run_folds(training, [partial(task, fold) for fold in folds], progress))


def _error_plan(whole: Training, folds: int) -> _Plan[ErrorEstimate]:
    examples, choices = whole.examples, whole.choices
    held_out = label_folds(examples, choices.seed, folds)
    others = whole.table.encoding(
        examples.x[some_of(examples.unlabelled, _COUNTED_ROWS, choices.seed)]
    )

    def score(rows: Integers, report: Progress) -> ErrorEstimate:
        training = without_fold(whole, rows)
        model = training.run(report)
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
            np.add.at(
                counts[1], logistic.predict(model.encoding.emphasise(others)), 1 / len(held_out)
            )
        return ErrorEstimate(_predicted(examples, rows, model), plain, (counts[0], counts[1]))

    return _Plan([partial(score, fold) for fold in held_out], ErrorEstimate.joined)


def _auc_plan(whole: Training, folds: int) -> _Plan[PairEstimate]:
    """The mean over folds. With hardly any pairs of one kind, random pairs take their place."""
    examples, choices, pairs = whole.examples, whole.choices, whole.examples.pairs
    sizes = np.bincount(pairs.similar, minlength=2)
    lacking = int(sizes.argmin()) if sizes.min() < FOLDS else None
    usable = np.flatnonzero(pairs.similar != lacking)
    held_out = []
    if len(usable) >= LEAST_TO_SCORE:
        held_out = [usable[f] for f in _held_out_folds(pairs.similar[usable], choices.seed, folds)]

    def score(fold: Integers, report: Progress) -> list[float]:
        others = pairs.take(np.delete(np.arange(len(pairs)), fold))
        model = whole.with_fewer(replace(examples, pairs=others)).run(report)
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

    return _Plan([partial(score, fold) for fold in held_out], joined)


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
