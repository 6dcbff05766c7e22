"""The lines in which `sugar fit` says what it trained, and how far to trust it."""

from collections.abc import Iterator, Sequence

import numpy as np

from sugar_cli.study import table_summary
from sugar_cli.study.assess.assessment import LEAST_TO_SCORE
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.table_fit import Fitted

_UNEQUAL = 1.5  # the largest class's labels over the smallest's, from which recall is shown
_LISTED_CLASSES = 10
_NAME_LETTERS = 50
_SHARES_A_LINE = 3
_USE_ENCODE = "The model has no classes, so use it with `sugar encode`, not `sugar predict`."


def summary_lines(fitted: Fitted) -> list[str]:
    model = fitted.saved.model
    return [
        f"Data: {describe_data(fitted)}.",
        *table_summary.describe(fitted.table, model.encoding, fitted.choices.scaling),
        f"Model: {describe_model(fitted)}.",
        *_share_lines(describe_shares(fitted)),
        *(_error_lines(fitted) if fitted.saved.classes else _auc_lines(fitted)),
    ]


def describe_data(fitted: Fitted) -> str:
    examples = fitted.examples
    parts = [f"{len(examples.x):,} rows of {examples.x.shape[1]:,} features"]
    if examples.class_count:
        parts.append(f"{len(examples.labelled):,} labelled, in {examples.class_count:,} classes")
    if pairs := examples.pairs:
        similar = pairs.similar.sum()
        parts.append(f"{similar:,} similar and {len(pairs) - similar:,} dissimilar pairs")
    return "; ".join(parts)


def describe_model(fitted: Fitted) -> str:
    model = fitted.saved.model
    settings = [f"{name}={model.settings[name]}" for name in fitted.main_settings]
    return ", ".join([model.method, *settings])


def describe_shares(fitted: Fitted) -> list[str]:
    """The members of a blend that have a say, largest first. Any other model has none."""
    shares = sorted(fitted.saved.model.trained.shares().items(), key=lambda item: -item[1])
    return [f"{name} {share:.0%}" for name, share in shares if round(share, 2)]


def _share_lines(shares: list[str]) -> Iterator[str]:
    for start in range(0, len(shares), _SHARES_A_LINE):
        end = start + _SHARES_A_LINE
        heading, comma = "" if start else "Shares:", "," if shares[end:] else ""
        yield f"  {heading:<11} {', '.join(shares[start:end])}{comma}"


def _error_lines(fitted: Fitted) -> Iterator[str]:
    estimate, examples = fitted.estimate, fitted.examples
    if not estimate:
        yield (
            f"No estimate of the error: that needs {LEAST_TO_SCORE} labelled rows, in classes that "
            "have two labels or more."
        )
        yield "The saved model is trained on all labels."
        return
    held_out = estimate.held_out
    yield f"Estimated error, on {len(held_out.rows):,} labelled rows held out from training:"
    yield f"  {fitted.choices.method:<20} {held_out.mistakes}"
    for name, predictions in estimate.plain.items():
        yield f"  {name:<20} {held_out.mistakes_of(predictions)}"
    labels = np.bincount(examples.labels[examples.labelled])
    if labels.max() >= _UNEQUAL * labels.min():
        yield from recall_lines(held_out, fitted.saved.classes)
    yield "The estimate comes from cross-validation. The saved model is trained on all labels."
    if any(caution.limits_estimate for caution in fitted.cautions):
        yield "These figures may not hold for the unlabelled rows. The warning says why."


def recall_lines(held_out: HeldOut, classes: Sequence[str]) -> Iterator[str]:
    """The classes that are found least often come first, and a long list is cut short."""
    confusion = held_out.confusion
    found, rows = confusion.diagonal(), confusion.sum(axis=1)
    recall = found / np.maximum(rows, 1)
    order = [kind for kind in np.lexsort((-rows, recall)) if rows[kind]]
    shown = order if len(order) <= _LISTED_CLASSES + 1 else order[:_LISTED_CLASSES]
    yield "Recall, the share of each class's held-out rows that the model found:"
    lines = [
        (_short(classes[kind]), f"{recall[kind]:>4.0%} ({found[kind]:,} of {rows[kind]:,})")
        for kind in shown
    ]
    if rest := order[len(shown) :]:
        lines.append((f"{len(rest):,} other classes", f"{recall[rest].min():>4.0%} or more"))
    width = max(20, *(len(name) for name, _ in lines))
    yield from (f"  {name:<{width}} {figures}" for name, figures in lines)
    if unscored := int((rows == 0).sum()):
        have = "1 class has" if unscored == 1 else f"{unscored:,} classes have"
        yield f"  {have} too few labels to tell."


def _short(name: str) -> str:
    return repr(name if len(name) <= _NAME_LETTERS else f"{name[: _NAME_LETTERS - 3]}...")


def _auc_lines(fitted: Fitted) -> Iterator[str]:
    estimate = fitted.pair_estimate
    if not fitted.examples.pairs:
        yield "No estimate of quality: that needs labels (--label) or pairs (--pairs)."
    elif not estimate:
        yield f"No estimate of the AUC: that needs {LEAST_TO_SCORE} pairs."
    else:
        yield f"AUC on {estimate.pairs:,} held-out pairs (0.5 is chance, 1 is perfect):"
        yield f"  learned features  {estimate.features:.3f}"
        yield f"  scaled columns    {estimate.columns:.3f}"
        if kind := estimate.stand_in:
            yield (
                f"There are too few {kind} pairs, so random pairs stand in for {kind} ones. That "
                "lowers both figures."
            )
    yield _USE_ENCODE
