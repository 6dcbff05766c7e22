"""Further trainings, which show what the unlabelled rows and the number of labels are worth.

They are scored on the folds of the estimate, so every comparison is between the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.core.stratify import stratified_order
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.model.training import Examples
from sugar_cli.study.assess.assessment import cross_validate, label_folds
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.table_fit import Fitted
from sugar_cli.tables.labels import UNLABELLED

BUDGET_SECONDS = 120  # by the stages' own estimates, as for the folds
_DIVISORS = 2, 4, 8
_FEWEST_LABELS = 6
_LABEL_STREAM = 11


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


def compare(fitted: Fitted, held_out: HeldOut, progress: Progress) -> Comparisons:
    """To keep within the budget, it scores fewer folds, and then makes fewer comparisons."""
    examples, seed = fitted.examples, fitted.choices.seed
    folds = label_folds(examples, seed, fitted.folds)
    labels = len(examples.labelled) - len(folds[0])
    # The key None stands for the training without the unlabelled rows.
    changes: dict[int | None, Callable[[Examples], Examples]] = {}
    if not examples.known.all():
        changes[None] = lambda fold: fold.take(fold.known)
    for size in (labels // divisor for divisor in _DIVISORS):
        if size >= max(_FEWEST_LABELS, examples.class_count):
            changes[size] = partial(_with_labels, count=size, seed=seed)

    affordable = int(BUDGET_SECONDS // fitted.seconds)
    chosen = list(changes)[:affordable]
    folds = folds[: max(1, affordable // len(chosen))] if chosen else folds
    results, failures = {}, []
    for done, key in enumerate(chosen):
        part = part_of(progress, done / len(chosen), (done + 1) / len(chosen))
        try:
            results[key] = cross_validate(examples, fitted.choices, folds, part, changes[key])
        except SugarError as error:  # fewer rows may not suit the user's settings
            failures.append(str(error))
    curve = {size: results[size] for size in sorted(filter(None, results))}
    curve[labels] = held_out.take(np.isin(held_out.rows, np.concatenate(folds)))
    over_budget = len(chosen) < len(changes)
    return Comparisons(curve, results.get(None), over_budget, list(dict.fromkeys(failures)))


def _with_labels(examples: Examples, count: int, seed: int) -> Examples:
    """All the rows, but only `count` labels: one of each class, and the rest in proportion."""
    rows, labels = examples.labelled, examples.labels.copy()
    draws = np.random.default_rng([seed, _LABEL_STREAM]).permutation(len(rows))
    labels[rows[stratified_order(labels[rows], draws)[count:]]] = UNLABELLED
    return replace(examples, labels=labels)
