"""A `Summary` as the lines that `sugar fit` prints."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sugar_cli.core.wording import in_quotes
from sugar_cli.study.assess.assessment import LEAST_TO_SCORE
from sugar_cli.tables.files.source import listed

if TYPE_CHECKING:
    from sugar_cli.study.summary import ColumnSummary, ModelSummary, Summary, TableSummary

_LINE = 100
_UNEQUAL = 1.5  # the largest class's labels over the smallest's, from which recall is shown
_LISTED_CLASSES = 10
_NAME_LETTERS = 50
_SHARES_A_LINE = 3
_HEADINGS = {
    "number": "Numbers",
    "boolean": "Booleans",
    "category": "Categories",
    "date": "Dates",
    "text": "Free text",
}
_SCALINGS = {
    "standard": "numbers to mean 0 and standard deviation 1",
    "range": "numbers to the range from 0 to 1",
    "none": "none",
    "robust": "numbers by median and interquartile range",
    "flags": "numbers to the range from 0 to 1, as they look like flags or pixels",
    "mixed": "numbers by median and interquartile range; flags and pixels to the range from 0 to 1",
}


def lines(summary: Summary) -> Iterator[str]:
    """All but the warnings and cautions, which the command sends to standard error."""
    yield f"Data: {_describe_data(summary.table)}."
    for heading, text in _reading(summary.table):
        yield from _wrapped(heading, text)
    yield f"Model: {describe_model(summary.model)}."
    shares = describe_shares(summary.model)
    for start in range(0, len(shares), _SHARES_A_LINE):
        end = start + _SHARES_A_LINE
        heading, comma = "" if start else "Shares:", "," if shares[end:] else ""
        yield f"  {heading:<11} {', '.join(shares[start:end])}{comma}"
    yield from _error_lines(summary) if summary.table.labels else _auc_lines(summary)


def describe_model(model: ModelSummary) -> str:
    return ", ".join([model.method, *(f"{name}={value}" for name, value in model.settings.items())])


def describe_shares(model: ModelSummary) -> list[str]:
    """The members of a blend that have a say. Any other model has none."""
    return [f"{name} {share:.0%}" for name, share in model.shares.items() if round(share, 2)]


def _describe_data(table: TableSummary) -> str:
    parts = [f"{table.rows:,} rows of {len(table.columns):,} features"]
    if table.labels:
        parts.append(f"{sum(table.labels.values()):,} labelled, in {len(table.labels):,} classes")
    if table.similar_pairs or table.dissimilar_pairs:
        parts.append(
            f"{table.similar_pairs:,} similar and {table.dissimilar_pairs:,} dissimilar pairs"
        )
    return "; ".join(parts)


def _reading(table: TableSummary) -> Iterator[tuple[str, str]]:
    for kind, heading in _HEADINGS.items():
        if columns := [_named(column) for column in table.columns if column.kind == kind]:
            yield heading, listed(columns, 12)
    if gaps := [f"{c.missing:,} in {in_quotes(c.name)}" for c in table.columns if c.missing]:
        yield "Missing", listed(gaps)
    if reasons := [f"{in_quotes(name)} ({reason})" for name, reason in table.left_out.items()]:
        yield "Left out", listed(reasons, most=20)
    if table.scaling:
        yield "Scaling", _SCALINGS[table.scaling]


def _named(column: ColumnSummary) -> str:
    note = "durations" if column.durations else f"in {column.unit}" if column.unit else ""
    if column.categories is not None:
        note = f"{column.categories:,} value{'' if column.categories == 1 else 's'}"
    if column.rare_categories:
        note += f", of which {column.rare_categories:,} too rare to learn"
    if column.day_first is not None:
        note = "day first" if column.day_first else "month first"
    return in_quotes(column.name) + (f" ({note})" if note else "")


def _wrapped(heading: str, text: str) -> list[str]:
    lines = [f"  {heading + ':':<11}"]
    for item in re.split(r"(?<=,) (?=['\"\d])", text):  # a line breaks only between columns
        if len(lines[-1]) + len(item) >= _LINE and lines[-1].endswith(","):
            lines.append(" " * 13)
        lines[-1] += f" {item}"
    return lines


def _error_lines(summary: Summary) -> Iterator[str]:
    if not summary.error:
        yield (
            f"No estimate of the error: that needs {LEAST_TO_SCORE} labelled rows, in classes that "
            "have two labels or more."
        )
        yield "The saved model is trained on all labels."
        return
    yield f"Estimated error, on {summary.error.rows:,} labelled rows held out from training:"
    for name, error in (summary.model.method, summary.error), *summary.plain_errors.items():
        yield f"  {name:<20} {error}"
    labels = summary.table.labels.values()
    if max(labels) >= _UNEQUAL * min(labels):
        yield from _recall_lines(summary)
    yield "The estimate comes from cross-validation. The saved model is trained on all labels."
    if any(caution.limits_estimate for caution in summary.cautions):
        yield "These figures may not hold for the unlabelled rows. The warning says why."


def _recall_lines(summary: Summary) -> Iterator[str]:
    """A long list is cut short."""
    every = list(summary.recall.items())
    shown = every if len(every) <= _LISTED_CLASSES + 1 else every[:_LISTED_CLASSES]
    yield "Recall, the share of each class's held-out rows that the model found:"
    lines = [
        (
            in_quotes(name, _NAME_LETTERS),
            f"{recall.share:>4.0%} ({recall.found:,} of {recall.rows:,})",
        )
        for name, recall in shown
    ]
    if rest := [recall.share for _, recall in every[len(shown) :]]:
        lines.append((f"{len(rest):,} other classes", f"{min(rest):>4.0%} or more"))
    width = max(20, *(len(name) for name, _ in lines))
    yield from (f"  {name:<{width}} {figures}" for name, figures in lines)
    if unscored := len(summary.table.labels) - len(every):
        have = "1 class has" if unscored == 1 else f"{unscored:,} classes have"
        yield f"  {have} too few labels to tell."


def _auc_lines(summary: Summary) -> Iterator[str]:
    if not (summary.table.similar_pairs or summary.table.dissimilar_pairs):
        yield "No estimate of quality: that needs labels (--label) or pairs (--pairs)."
    elif not (auc := summary.auc):
        yield f"No estimate of the AUC: that needs {LEAST_TO_SCORE} pairs."
    else:
        yield f"AUC on {auc.pairs:,} held-out pairs (0.5 is chance, 1 is perfect):"
        yield f"  learned features  {auc.features:.3f}"
        yield f"  scaled columns    {auc.columns:.3f}"
        if kind := auc.stand_in:
            yield (
                f"There are too few {kind} pairs, so random pairs stand in for {kind} ones. That "
                "lowers both figures."
            )
    yield "The model has no classes, so use it with `sugar encode`, not `sugar predict`."
