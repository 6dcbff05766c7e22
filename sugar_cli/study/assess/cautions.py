"""Warnings about a trained classifier that its estimated error alone would hide."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.model import Model
from sugar_cli.study.assess.assessment import ErrorEstimate
from sugar_cli.study.assess.held_out import clearly_better
from sugar_cli.study.assess.plain_models import MAJORITY
from sugar_cli.study.assess.sampling import differing_columns, differing_share
from sugar_cli.tables.files.source import quoted
from sugar_cli.tables.values import Values

_PREDICTED_ROWS = 10_000
_COMPARED_ROWS = 2000
_EXPECTED_ROWS = 5  # if a class should have this many unlabelled rows, it is odd to find none
_RARE = 0.25  # classes that have at most this share of the rows between them
_SUGGESTED_SHARE = 0.1  # of the labels; fewer hardly change the estimate
_SHIFT = 3  # the ratio of a class's two shares of the predictions that is worth a warning


@dataclass(frozen=True)
class Caution:
    """If it `limits_estimate`, the estimated error may not hold for the unlabelled rows."""

    text: str
    limits_estimate: bool = False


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
    shifted = None if not_random or missed else _shifted(classes, estimate, predicted)
    return list(filter(None, [_no_better(estimate), not_random, missed, shifted]))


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
    ours, theirs = held_out.mistakes, held_out.mistakes_of(guesses)
    verdict = "no better" if ours.count >= theirs.count else "not clearly better"
    advice = "It may need more labels, or columns that say more about the class."
    rare = held_out.labels != guesses
    found, rows = int((rare & ~held_out.wrong).sum()), int(rare.sum())
    if rows <= _RARE * ours.rows and 2 * found > rows:
        advice = (
            f"But it found {found:,} of the {rows:,} rows of rarer classes, so judge it by its "
            "recall if those matter most."
        )
    return Caution(
        f"The model is {verdict} than always predicting the most common class: on "
        f"{ours.rows:,} held-out rows it made {_count(ours.count, 'mistake')}, and that rule made "
        f"{theirs.count:,}. {advice}"
    )


def _suggested(examples: Examples, answered: int) -> Caution | None:
    if not has_chosen_labels(examples, answered):
        return None
    return Caution(
        f"{answered:,} of the {len(examples.labelled):,} labels are answers. If `sugar suggest` "
        "chose their rows, they are harder and more varied than a random sample. The estimated "
        "error is then likely to be much too high, and the probabilities and the class shares "
        "may be off. To learn the true error, check some predictions that you draw at random.",
        limits_estimate=True,
    )


def _not_random(
    examples: Examples, classes: Sequence[str], estimate: ErrorEstimate | None, seed: int
) -> Caution | None:
    sign = None
    if estimate:
        # The same plain model judges both groups, so no quirk of it can tell them apart.
        labelled, others = estimate.logistic_counts
        if (kind := differing_share(labelled, others)) is not None:
            sign = (
                f"{labelled[kind] / labelled.sum():.0%} of them look like {classes[kind]!r:.60}, "
                f"against {others[kind] / others.sum():.0%} of the unlabelled rows"
            )
    if not sign:
        groups = (
            Values.of(examples.x[some_of(rows, _COMPARED_ROWS, seed)])
            for rows in (examples.labelled, examples.unlabelled)
        )
        if not (names := list(differing_columns(*groups))):
            return None
        sign = f"they differ from the unlabelled rows in {quoted(names, most=3)}"
    return Caution(
        f"The labelled rows are not a random sample of the table: {sign}. The model's error and "
        "its probabilities may be quite different on the other rows. To find out, label some "
        "rows that are chosen at random.",
        limits_estimate=True,
    )


def _never_predicted(
    examples: Examples, classes: Sequence[str], estimate: ErrorEstimate | None, predicted: Integers
) -> Caution | None:
    """`predicted` counts the model's classes on unlabelled rows."""
    labels = np.bincount(examples.labels[examples.labelled], minlength=len(classes))
    expected = predicted.sum() * labels / labels.sum()
    missed = (predicted == 0) & (expected >= _EXPECTED_ROWS)
    tried = [_count(predicted.sum(), "unlabelled row")] if predicted.any() else []
    found_when_held_out = False
    if estimate:
        confusion = estimate.held_out.confusion
        missed |= (predicted == 0) & confusion.any(axis=1) & ~confusion.any(axis=0)
        found_when_held_out = bool(confusion.diagonal()[missed].any())
        if not confusion[:, missed].any():
            tried.append(_count(confusion.sum(), "held-out row"))
    if not missed.any():
        return None
    names = [classes[kind] for kind in np.flatnonzero(missed).tolist()]
    which = "this class" if len(names) == 1 else "these classes"
    return Caution(
        f"The model never predicts {quoted(names)} on {' and '.join(tried)}, although "
        f"{labels[missed].sum():,} of the {labels.sum():,} labels are of {which}. Label more "
        "such rows.",
        limits_estimate=found_when_held_out,
    )


def _shifted(
    classes: Sequence[str], estimate: ErrorEstimate | None, predicted: Integers
) -> Caution | None:
    """A model that learns from its own guesses may treat its unlabelled rows unlike new ones."""
    if not estimate:
        return None
    held_out = estimate.held_out.confusion.sum(axis=0)
    if (kind := differing_share(held_out * 1.0, predicted * 1.0, _SHIFT)) is None:
        return None
    return Caution(
        f"The model predicts {classes[kind]!r:.60} for {held_out[kind] / held_out.sum():.1%} of "
        f"the held-out rows, but for {predicted[kind] / predicted.sum():.1%} of the unlabelled "
        "rows. Check some of its predictions before you rely on them.",
        limits_estimate=True,
    )


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
