"""Warnings about a trained classifier that its estimated error alone would hide."""

from collections.abc import Sequence

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.model import Model
from sugar_cli.study.assess.assessment import ErrorEstimate
from sugar_cli.study.assess.held_out import clearly_better
from sugar_cli.study.assess.plain_models import MAJORITY
from sugar_cli.study.assess.sampling import differing_columns, differing_share
from sugar_cli.study.caution import Caution
from sugar_cli.tables.values import Values

_PREDICTED_ROWS = 10_000
_COMPARED_ROWS = 2000
_EXPECTED_ROWS = 5  # if a class should have this many unlabelled rows, it is odd to find none
_SUGGESTED_SHARE = 0.1  # of the labels; fewer hardly change the estimate


def cautions(
    model: Model,
    examples: Examples,
    classes: Sequence[str],
    estimate: ErrorEstimate | None,
    answered: int = 0,
) -> list[Caution]:
    """`answered` is the number of labels that came from sheets of answers."""
    rows = checked_rows(examples, model.seed)
    predicted = np.bincount(model.predict(examples.x[rows]), minlength=len(classes))
    not_random = _suggested(examples, answered) or _not_random(
        examples, classes, estimate, model.seed
    )
    missed = _never_predicted(examples, classes, estimate, predicted)
    return list(filter(None, [_no_better(estimate), not_random, missed]))


def has_chosen_labels(examples: Examples, answered: int) -> bool:
    """Whether enough of the labels are answers, to questions that `sugar suggest` may have put."""
    return answered >= max(1, _SUGGESTED_SHARE * len(examples.labelled))


def checked_rows(examples: Examples, seed: int) -> Integers:
    """The unlabelled rows whose predictions are examined."""
    return some_of(examples.unlabelled, _PREDICTED_ROWS, seed)


def _no_better(estimate: ErrorEstimate | None) -> Caution | None:
    if not estimate:
        return None
    held_out, guesses = estimate.held_out, estimate.plain[MAJORITY]
    if clearly_better(held_out.wrong, guesses != held_out.labels):
        return None
    rarer = held_out.labels != guesses
    facts = {
        "rows": len(rarer),
        "mistakes": held_out.mistakes.count,
        "majority_mistakes": int(rarer.sum()),
        "rarer_rows_found": int((rarer & ~held_out.wrong).sum()),
    }
    return Caution("no_better", facts)


def _suggested(examples: Examples, answered: int) -> Caution | None:
    if not has_chosen_labels(examples, answered):
        return None
    facts = {"answers": answered, "labels": len(examples.labelled)}
    return Caution("chosen_labels", facts, limits_estimate=True)


def _not_random(
    examples: Examples, classes: Sequence[str], estimate: ErrorEstimate | None, seed: int
) -> Caution | None:
    if estimate:
        # The same plain model judges both groups, so no quirk of it can tell them apart.
        labelled, others = estimate.logistic_counts
        if (kind := differing_share(labelled, others)) is not None:
            facts = {
                "name": classes[kind],
                "labelled_share": float(labelled[kind] / labelled.sum()),
                "unlabelled_share": float(others[kind] / others.sum()),
            }
            return Caution("unlike_in_classes", facts, limits_estimate=True)
    groups = (
        Values.of(examples.x[some_of(rows, _COMPARED_ROWS, seed)])
        for rows in (examples.labelled, examples.unlabelled)
    )
    if names := list(differing_columns(*groups)):
        return Caution("unlike_in_columns", {"columns": names}, limits_estimate=True)
    return None


def _never_predicted(
    examples: Examples, classes: Sequence[str], estimate: ErrorEstimate | None, predicted: Integers
) -> Caution | None:
    """`predicted` counts the model's classes on unlabelled rows."""
    labels = np.bincount(examples.labels[examples.labelled], minlength=len(classes))
    expected = predicted.sum() * labels / labels.sum()
    missed = (predicted == 0) & (expected >= _EXPECTED_ROWS)
    held_out_rows, found_when_held_out = 0, False
    if estimate:
        confusion = estimate.held_out.confusion
        missed |= (predicted == 0) & confusion.any(axis=1) & ~confusion.any(axis=0)
        found_when_held_out = bool(confusion.diagonal()[missed].any())
        if not confusion[:, missed].any():
            held_out_rows = int(confusion.sum())
    if not missed.any():
        return None
    facts = {
        "classes": [classes[kind] for kind in np.flatnonzero(missed).tolist()],
        "unlabelled_rows": int(predicted.sum()),
        "held_out_rows": held_out_rows,
        "their_labels": int(labels[missed].sum()),
        "labels": int(labels.sum()),
    }
    return Caution("never_predicted", facts, limits_estimate=found_when_held_out)
