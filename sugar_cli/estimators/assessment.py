"""How far to trust a model, from trainings that never saw the labels or pairs that score them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.estimators.held_out import HeldOut
from sugar_cli.estimators.plain_models import (
    FOREST,
    LOGISTIC,
    MAJORITY,
    fit_logistic,
    forest_predictions,
)
from sugar_cli.estimators.training import Choices, Examples, Training, part_of, some_of
from sugar_cli.methods.base import Progress
from sugar_cli.methods.pairs import distance_auc
from sugar_cli.tables.pairs import Pairs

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


@dataclass(frozen=True)
class PairEstimate:
    """Areas under the ROC curve of distance. `stand_in` is the kind that random pairs stood for."""

    features: float
    columns: float
    pairs: int
    stand_in: str | None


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
    scored = []
    for done, rows in enumerate(folds):
        training = Training(change(examples.without(rows)), choices)
        model = training.run(part_of(progress, done / len(folds), (done + 1) / len(folds)))
        scored.append(HeldOut(rows, examples.labels[rows], model.probabilities(examples.x[rows])))
    return HeldOut.joined(scored)


def estimate_error(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> ErrorEstimate | None:
    """A held-out row is left out altogether: of the encoding, the pre-training and the pairs."""
    if not (held_out := label_folds(examples, choices.seed, folds)):
        return None
    others = examples.x[some_of(examples.unlabelled, _COUNTED_ROWS, choices.seed)]
    scored, plain, counts = [], [], np.zeros((2, examples.class_count))
    for done, rows in enumerate(held_out):
        training = Training(examples.without(rows), choices)
        model = training.run(part_of(progress, done / len(held_out), (done + 1) / len(held_out)))
        scored.append(HeldOut(rows, examples.labels[rows], model.probabilities(examples.x[rows])))

        known = training.problem.supervision
        x, new = training.problem.x[known.rows], model.encoding(examples.x[rows])
        logistic = fit_logistic(x, known.labels)
        plain.append(
            {
                LOGISTIC: logistic.predict(new),
                FOREST: forest_predictions(x, known.labels, new, choices.seed),
                MAJORITY: np.full(len(rows), np.bincount(known.labels).argmax()),
            }
        )
        np.add.at(counts[0], plain[-1][LOGISTIC], 1)
        if len(others):
            np.add.at(counts[1], logistic.predict(model.encoding(others)), 1 / len(held_out))
    predictions = {name: np.concatenate([fold[name] for fold in plain]) for name in plain[0]}
    return ErrorEstimate(HeldOut.joined(scored), predictions, (counts[0], counts[1]))


def estimate_auc(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> PairEstimate | None:
    """The mean over folds. With hardly any pairs of one kind, random pairs take their place."""
    pairs = examples.pairs
    sizes = np.bincount(pairs.similar, minlength=2)
    lacking = int(sizes.argmin()) if sizes.min() < FOLDS else None
    usable = np.flatnonzero(pairs.similar != lacking)
    if len(usable) < LEAST_TO_SCORE:
        return None
    held_out = _held_out_folds(pairs.similar[usable], choices.seed, folds)
    areas = []
    for done, fold in enumerate(held_out):
        others = pairs.take(np.delete(np.arange(len(pairs)), usable[fold]))
        training = Training(replace(examples, pairs=others), choices)
        model = training.run(part_of(progress, done / len(held_out), (done + 1) / len(held_out)))
        scored = pairs.take(usable[fold])
        if lacking is not None:
            scored = _with_random_pairs(scored, bool(lacking), len(examples.x), choices.seed)
        x = model.encoding(examples.x)
        areas.append(
            [distance_auc(z, scored.rows, scored.similar) for z in (model.trained.encode(x), x)]
        )
    features, columns = np.mean(areas, axis=0)
    stand_in = None if lacking is None else ("dissimilar", "similar")[lacking]
    return PairEstimate(features, columns, sum(map(len, held_out)), stand_in)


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
