"""A `Summary` as the lines that `sugar fit` prints."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from sugar_cli.core.wording import in_quotes
from sugar_cli.study.assess.folds import LEAST_TO_SCORE
from sugar_cli.study.assess.intervals import Rate
from sugar_cli.tables.files.source import listed

if TYPE_CHECKING:
    from sugar_cli.study.summary import ColumnSummary, ModelSummary, Summary, TableSummary

_LINE = 100
_UNEQUAL = 1.5  # the largest class's labels over the smallest's, from which recall is shown
_LISTED_CLASSES = 10
_NAME_LETTERS = 50
_SHARES_A_LINE = 3
_WORTH_LABELLING = 0.015  # the fall in the error from twice the labels
_VAGUE = 0.1  # the width of the error's interval
_NEEDS = (
    f"An estimate needs {LEAST_TO_SCORE} labelled rows that can be held out, in classes that have "
    "two labels or more. With --group or --time, they must span several groups or times."
)
_HEADINGS = {
    "number": "Numbers",
    "boolean": "Booleans",
    "category": "Categories",
    "date": "Dates",
    "text": "Free text",
    "picture": "Pictures",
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
        heading, comma = "" if start else "Members:", "," if shares[end:] else ""
        yield f"  {heading:<11} {', '.join(shares[start:end])}{comma}"
    yield from _error_lines(summary) if summary.table.labels else _auc_lines(summary)


def verdict(summary: Summary) -> dict[str, str]:
    """It is empty for a model that has no classes."""
    if not summary.table.labels:
        return {}
    if not (error := summary.error):
        return {
            "quality": "There are too few labels to say how often the model is wrong.",
            "accept": "No prediction can be accepted without reading.",
            "label_more": f"Label more rows. {_NEEDS}",
        }
    quality = (
        f"Expect about {_roughly(error.estimate)} of the predictions to be wrong for "
        f"{summary.error_for}. The true figure is probably from {_roughly(error.low)} to "
        f"{_roughly(error.high)}."
    )
    if _is_out_of_reach(summary):
        quality = (
            f"The labels cannot say how often the model is wrong for {summary.error_for}. It could "
            f"be anything from {_roughly(error.low)} to {_roughly(error.high)}."
        )
    return {"quality": quality, "accept": str(summary.accepted), "label_more": _label_more(summary)}


def _label_more(summary: Summary) -> str:
    assert summary.error and summary.error_for and summary.accepted
    gain, is_vague = summary.doubling_gain, summary.error.high - summary.error.low > _VAGUE
    if _is_out_of_reach(summary):
        return "Label more rows, from all parts of the table."
    if not summary.error_for.unlabelled:
        return "Every row has a label, so only new rows could teach the model more."
    if gain and gain >= _WORTH_LABELLING:
        return (
            "More labels would probably pay: twice as many might lower the error by about "
            f"{100 * gain:.0f} points."
        )
    if gain is None or is_vague or summary.accepted.more_labels:
        return "More labels would mainly make these figures more certain."
    return "More labels would probably change little."


def _is_out_of_reach(summary: Summary) -> bool:
    return any(caution.kind == "out_of_reach" for caution in summary.cautions)


def _roughly(share: float) -> str:
    return f"{share:.1%}" if 0.0005 <= share < 0.05 else f"{share:.0%}"


def describe_model(model: ModelSummary) -> str:
    return ", ".join([model.method, *(f"{name}={value}" for name, value in model.settings.items())])


def describe_shares(model: ModelSummary) -> list[str]:
    """The members of a blend that have a say. Any other model has none."""
    return [f"{name} {share:.0%}" for name, share in model.shares.items() if round(share, 2)]


def _describe_data(table: TableSummary) -> str:
    width = len(table.columns)
    parts = [f"{table.rows:,} rows of {width:,} feature{'s' * (width != 1)}"]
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
    if column.encoder or column.kind == "text":
        note = f"by {column.encoder}" if column.encoder else "as words alone"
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
    if not any(summary.table.labels.values()):
        text = "No row has a label, so the model rests on the names of the classes alone."
        yield from textwrap.wrap(f"{text} Its error is not known. {_NEEDS}", _LINE)
        return
    if not (summary.error and summary.error_for):
        yield from textwrap.wrap(f"No estimate of the error. {_NEEDS}", _LINE)
        return
    yield f"Estimated error for {summary.error_for}, from {summary.error.rows:,} held-out labels:"
    for name, error in (summary.model.method, summary.error), *summary.plain_errors.items():
        yield f"  {name:<20} {error}"
    if "neighbours" in summary.error_for.together:
        yield "The labels lie in clusters, away from other rows, so whole clusters were held out."
    labels = summary.table.labels.values()
    if max(labels) >= _UNEQUAL * min(labels):
        yield "Recall, the share of each class's rows that the model finds:"
        yield from _class_lines(summary.recall, "or more")
        if unscored := len(summary.table.labels) - len(summary.recall):
            have = "1 class has" if unscored == 1 else f"{unscored:,} classes have"
            yield f"  {have} too few labels to tell."
    if summary.error_for.unlabelled:
        yield "Share of each class in the whole table:"
        yield from _class_lines(summary.shares, "or less")
    for name in "accept", "label_more":
        yield from textwrap.wrap(summary.verdict[name], _LINE)


def _class_lines(rates: Mapping[str, Rate], and_so_on: str) -> Iterator[str]:
    """A long list is cut short."""
    every = list(rates.items())
    shown = every if len(every) <= _LISTED_CLASSES + 1 else every[:_LISTED_CLASSES]
    lines = [(in_quotes(name, _NAME_LETTERS), str(rate)) for name, rate in shown]
    if rest := every[len(shown) :]:
        lines.append((f"{len(rest):,} other classes", f"{rest[0][1].estimate:.1%} {and_so_on}"))
    width = max(20, *(len(name) for name, _ in lines))
    yield from (f"  {name:<{width}} {figures}" for name, figures in lines)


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
