"""Further trainings, which show what the unlabelled rows and the number of labels are worth.

They are scored on the held-out rows of the estimate, so every comparison is between the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.core.stratify import stratified_order
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.model.training import Training
from sugar_cli.study.assess.assessment import cross_validate, without_fold
from sugar_cli.study.assess.folds import Fold
from sugar_cli.study.assess.held_out import HeldOut

BUDGET_SECONDS = 120  # by the stages' own estimates, as for the folds
_DIVISORS = 2, 4, 8
_FEWEST_LABELS = 6
_LABEL_STREAM = 11
# The folds of a comparison, and its training for each.
_Plan: TypeAlias = tuple[list[Fold], Callable[[Training, Fold], Training]]


@dataclass(frozen=True)
class Comparisons:
    """`curve` maps numbers of training labels to results, and ends with that of the estimate.

    `over_budget` says that some trainings were left out to save time, and `failures` why any
    others gave no result.
    """

    curve: dict[int, HeldOut]
    labels_only: HeldOut | None
    over_budget: bool
    failures: list[str]


def compare(
    training: Training, folds: list[Fold], held_out: HeldOut, progress: Progress
) -> Comparisons:
    """To keep within the budget, it leaves comparisons out, starting with the fewest labels."""
    examples = training.examples
    labels = len(examples.labelled) - sum(len(fold.hidden) for fold in folds) // len(folds)
    # The key None stands for the training without the unlabelled rows.
    plans: dict[int | None, _Plan] = {}
    if not examples.known.all():
        plans[None] = folds, _labels_only
    for size in (labels // divisor for divisor in _DIVISORS):
        if size >= max(_FEWEST_LABELS, examples.class_count):
            plans[size] = _larger_folds(folds), partial(_with_labels, count=size)

    costs = np.cumsum([0, *(len(folds) for folds, _ in plans.values())])
    chosen = list(plans)[: np.count_nonzero(costs[1:] * sum(training.seconds) <= BUDGET_SECONDS)]
    results, failures = {}, []
    for done, key in enumerate(chosen):
        part = part_of(progress, *costs[done : done + 2] / costs[len(chosen)])
        try:
            found = cross_validate(training, plans[key][0], part, plans[key][1])
            order = found.rows.argsort()
            results[key] = found.take(order[found.rows[order].searchsorted(held_out.rows)])
        except SugarError as error:  # fewer rows may not suit the user's settings
            failures.append(str(error))
    curve = {size: results[size] for size in sorted(filter(None, results))} | {labels: held_out}
    over_budget = len(chosen) < len(plans)
    return Comparisons(curve, results.get(None), over_budget, list(dict.fromkeys(failures)))


def _labels_only(training: Training, fold: Fold) -> Training:
    fewer = training.examples.without_labels(fold.hidden).without_pairs(fold.rows)
    return training.with_fewer(fewer, used=fewer.known)


def _larger_folds(folds: list[Fold]) -> list[Fold]:
    """A training on at most half as many labels can be scored on three folds at once."""
    return [
        Fold(np.concatenate([f.rows for f in some]), np.concatenate([f.hidden for f in some]))
        for some in (folds[:3], folds[3:])
        if some
    ]


def _with_labels(training: Training, fold: Fold, count: int) -> Training:
    """With only `count` labels from outside the fold: one of each class, the rest in proportion."""
    examples = training.examples
    rows = np.setdiff1d(examples.labelled, fold.hidden)
    draws = np.random.default_rng([training.choices.seed, _LABEL_STREAM]).permutation(len(rows))
    spare = rows[stratified_order(examples.labels[rows], draws)[count:]]
    return without_fold(training, Fold(fold.rows, np.concatenate((fold.hidden, spare))))
