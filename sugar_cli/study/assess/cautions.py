"""Warnings about a trained classifier that its estimated error alone would hide."""

from collections.abc import Sequence

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.model.examples import Examples
from sugar_cli.study.assess.assessment import Assessed, ErrorEstimate
from sugar_cli.study.assess.plain_models import MAJORITY
from sugar_cli.study.caution import Caution

_EXPECTED_ROWS = 5  # if a class should have this many unlabelled rows, it is odd to find none


def cautions(assessed: Assessed, examples: Examples, classes: Sequence[str]) -> list[Caution]:
    estimate = assessed.estimate
    predicted = np.bincount(assessed.unlabelled.argmax(axis=1), minlength=len(classes))
    found = [_no_better(estimate), _out_of_reach(estimate)] if estimate else []
    return list(filter(None, [*found, _never_predicted(examples, classes, estimate, predicted)]))


def _no_better(estimate: ErrorEstimate) -> Caution | None:
    held_out = estimate.held_out
    rarer = held_out.labels != estimate.plain[MAJORITY]
    if not rarer.any() or estimate.beats(held_out.wrong, rarer):
        return None
    facts = {
        "rows": len(rarer),
        "groups": len(np.unique(estimate.evidence.groups)),
        "mistakes": int(held_out.wrong.sum()),
        "majority_mistakes": int(rarer.sum()),
        "rarer_rows_found": int((rarer & ~held_out.wrong).sum()),
    }
    return Caution("no_better", facts)


def _out_of_reach(estimate: ErrorEstimate) -> Caution | None:
    share = estimate.evidence.beyond
    return Caution("out_of_reach", {"share": share}, limits_estimate=True) if share else None


def _never_predicted(
    examples: Examples, classes: Sequence[str], estimate: ErrorEstimate | None, predicted: Integers
) -> Caution | None:
    """`predicted` counts the model's classes on unlabelled rows."""
    labels = np.bincount(examples.labels[examples.labelled], minlength=len(classes))
    expected = predicted.sum() * labels / max(1, labels.sum())
    missed = (predicted == 0) & (expected >= _EXPECTED_ROWS)
    held_out_rows, found_when_held_out = 0, False
    if estimate:
        confusion = estimate.held_out.confusion()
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
