"""Further trainings, which show what the unlabelled rows and the number of labels are worth.

They are scored on the held-out rows of the estimate, so every comparison is between the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.stratify import stratified_folds, stratified_order
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.study.assess.assessment import Assessed, cross_validate, label_folds, without_fold
from sugar_cli.study.assess.held_out import HeldOut

BUDGET_SECONDS = 120  # by the stages' own estimates, as for the folds
_DIVISORS = 2, 4, 8
_FEWEST_LABELS = 6
_LABEL_STREAM = 11
# The folds of a comparison, and its training for each.
_Plan: TypeAlias = tuple[list[Integers], Callable[[Training, Integers], Training]]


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

    @property
    def usual(self) -> HeldOut:
        """The result with every row and label."""
        return self.curve[max(self.curve)]


def compare(assessed: Assessed, held_out: HeldOut, progress: Progress) -> Comparisons:
    """To keep within the budget, it leaves comparisons out, starting with the fewest labels."""
    training = assessed.training
    examples, seed = training.examples, training.choices.seed
    folds = label_folds(examples, seed, assessed.folds)
    labels = len(examples.labelled) - len(folds[0])
    # The key None stands for the training without the unlabelled rows.
    plans: dict[int | None, _Plan] = {}
    if not examples.known.all():
        plans[None] = folds, _labels_only
    for size in (labels // divisor for divisor in _DIVISORS):
        if size >= max(_FEWEST_LABELS, examples.class_count):
            plans[size] = _larger_folds(examples, held_out), partial(_with_labels, count=size)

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


def _labels_only(training: Training, fold: Integers) -> Training:
    fewer = training.examples.without_labels(fold).without_pairs(fold)
    return training.with_fewer(fewer, used=fewer.known)


def _larger_folds(examples: Examples, held_out: HeldOut) -> list[Integers]:
    """A training on at most half of the labels can be scored on half of them, or on more."""
    if len(held_out.rows) <= len(examples.labelled) / 2:
        return [held_out.rows]
    halves = stratified_folds(held_out.labels, np.arange(len(held_out.rows)), 2)
    return [held_out.rows[half] for half in halves]


def _with_labels(training: Training, fold: Integers, count: int) -> Training:
    """With only `count` labels from outside the fold: one of each class, the rest in proportion."""
    examples = training.examples
    rows = np.setdiff1d(examples.labelled, fold)
    draws = np.random.default_rng([training.choices.seed, _LABEL_STREAM]).permutation(len(rows))
    return without_fold(
        training, fold, rows[stratified_order(examples.labels[rows], draws)[count:]]
    )
