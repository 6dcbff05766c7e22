"""How far to trust a model, from trainings that never saw the labels or pairs that score them."""

from dataclasses import dataclass, replace
from warnings import catch_warnings

import numpy as np
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from sugar_cli.core.arrays import Integers
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.estimators.training import Choices, Examples, Training, part_of
from sugar_cli.methods.base import Progress
from sugar_cli.methods.pairs import distance_auc
from sugar_cli.tables.pairs import Pairs

FOLDS = 5
LEAST_TO_SCORE = 20  # labels, or pairs
_BUDGET_SECONDS = (
    60  # by the stages' own estimates, so that a result does not depend on the machine
)
_FOLD_STREAM = 5
_RANDOM_PAIRS = 2000


@dataclass(frozen=True)
class Mistakes:
    count: int
    rows: int

    def __str__(self) -> str:
        low, high = binomtest(self.count, self.rows).proportion_ci(method="wilson")
        return f"{self.count / self.rows:.1%} (95% interval {low:.1%} to {high:.1%})"


@dataclass(frozen=True)
class ErrorEstimate:
    model: Mistakes
    logistic: Mistakes


@dataclass(frozen=True)
class PairEstimate:
    """Areas under the ROC curve of distance. `stand_in` is the kind that random pairs stood for."""

    features: float
    columns: float
    pairs: int
    stand_in: str | None


def affordable_folds(training: Training) -> int:
    return int(np.clip(_BUDGET_SECONDS // sum(training.seconds), 1, FOLDS))


def estimate_error(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> ErrorEstimate | None:
    """A held-out row is left out altogether: of the encoding, the pre-training and the pairs."""
    rows = examples.labelled
    # A class's only label cannot be spared.
    rows = rows[np.bincount(examples.labels[rows])[examples.labels[rows]] > 1]
    if len(rows) < LEAST_TO_SCORE:
        return None
    held_out = _held_out_folds(examples.labels[rows], choices.seed, folds)
    mistakes = np.zeros(2, int)
    for done, fold in enumerate(held_out):
        kept = np.ones(len(examples.x), bool)
        kept[rows[fold]] = False
        training = Training(examples.take(kept), choices)
        model = training.run(part_of(progress, done / len(held_out), (done + 1) / len(held_out)))
        x, known = examples.x[~kept], training.problem.supervision
        # Its warnings, on convergence and on small classes, would be taken for the model's.
        with catch_warnings(action="ignore", category=UserWarning):
            logistic = LogisticRegression(max_iter=300)
            logistic.fit(training.problem.x[known.rows], known.labels)
        predictions = np.array([model.predict(x), logistic.predict(model.encoding(x))])
        mistakes += (predictions != examples.labels[~kept]).sum(axis=1)
    scored = sum(map(len, held_out))
    return ErrorEstimate(*(Mistakes(int(count), scored) for count in mistakes))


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
