"""All that `sugar fit` says of a table and its model, as plain data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sugar_cli.features.categories import Categories
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.reader import LEAST_ROWS
from sugar_cli.features.scaling import ScalingName
from sugar_cli.features.vocabulary import GAP
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.study import summary_text
from sugar_cli.study.assess.assessment import Assessed, PairEstimate
from sugar_cli.study.assess.held_out import Mistakes
from sugar_cli.study.caution import Caution
from sugar_cli.tables.cells.kinds import LeftOut
from sugar_cli.tables.values import Kind, Values


@dataclass(frozen=True)
class ColumnSummary:
    """Of a column's `categories`, the `rare_categories` have too few rows to be learned."""

    name: str
    kind: Kind
    missing: int
    unit: str
    durations: bool
    day_first: bool | None
    categories: int | None
    rare_categories: int | None


@dataclass(frozen=True)
class TableSummary:
    """`labels` counts each class's labels, and `left_out` gives each such column's reason.

    `scaling` is that of the numbers: the setting, or else what "auto" chose, which is "robust",
    "flags" or "mixed". It is None if there are no numbers.
    """

    rows: int
    columns: list[ColumnSummary]
    left_out: dict[str, str]
    scaling: str | None
    labels: dict[str, int]
    similar_pairs: int
    dissimilar_pairs: int


@dataclass(frozen=True)
class ModelSummary:
    """`settings` are the method's main ones. `shares` are a blend's members', largest first."""

    method: str
    settings: dict[str, Any]
    shares: dict[str, float]


@dataclass(frozen=True)
class ErrorRate:
    """The share of `rows` held-out rows that were wrong, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float
    rows: int

    @classmethod
    def of(cls, mistakes: Mistakes) -> "ErrorRate":
        low, high = mistakes.interval
        return cls(mistakes.rate, float(low), float(high), mistakes.rows)

    def __str__(self) -> str:
        return f"{self.estimate:.1%} (95% interval {self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Recall:
    """The model `found` so many of a class's held-out `rows`."""

    found: int
    rows: int

    @property
    def share(self) -> float:
        return self.found / self.rows


@dataclass(frozen=True)
class Summary:
    """How a table was read, what was trained on it, and how far to trust that.

    `str()` gives the text that `sugar fit` prints, and `dataclasses.asdict` gives what JSON can
    hold. Errors and shares are fractions, from 0 to 1.

    Attributes
    ----------
    table : TableSummary
    model : ModelSummary
    error : ErrorRate or None
        The error by cross-validation. It is None if there are too few labels to estimate it.
    plain_errors : dict of str to ErrorRate
        The errors of plain models on the same rows, by the models' names.
    recall : dict of str to Recall
        For each class that has held-out rows. The class that is found least often comes first.
    auc : PairEstimate or None
        For a model of pairs alone: how well distance tells held-out similar pairs from dissimilar
        ones, in the learned `features` and in the scaled `columns`.
    warnings : list of Caution
        Doubts about the input. They were also given as they arose.
    cautions : list of Caution
        Doubts about the model and its estimated error.
    """

    table: TableSummary
    model: ModelSummary
    error: ErrorRate | None
    plain_errors: dict[str, ErrorRate]
    recall: dict[str, Recall]
    auc: PairEstimate | None
    warnings: list[Caution]
    cautions: list[Caution]

    def __str__(self) -> str:
        cautions = (f"Warning: {caution}" for caution in self.cautions)
        return "\n".join([*summary_text.lines(self), *cautions])


def summarise(
    examples: Examples,
    classes: Sequence[str],
    left_out: Sequence[LeftOut],
    choices: Choices,
    assessed: Assessed,
    cautions: Sequence[Caution],
) -> Summary:
    """Whoever read the input adds the warnings."""
    model, estimate, similar = assessed.model, assessed.estimate, int(examples.pairs.similar.sum())
    labels = np.bincount(examples.labels[examples.labelled], minlength=len(classes)).tolist()
    shares = sorted(model.trained.shares().items(), key=lambda item: -item[1])
    error, plain_errors, recall = None, {}, {}
    if estimate:
        held_out = estimate.held_out
        error = ErrorRate.of(held_out.mistakes)
        for name, predictions in estimate.plain.items():
            plain_errors[name] = ErrorRate.of(held_out.mistakes_of(predictions))
        counts = zip(classes, held_out.confusion.diagonal(), held_out.confusion.sum(1), strict=True)
        recall = {name: Recall(int(found), int(rows)) for name, found, rows in counts if rows}
    return Summary(
        TableSummary(
            rows=len(examples.labels),
            columns=list(_columns(Values.of(examples.x), assessed.model.encoding)),
            left_out={column.name: column.reason for column in left_out},
            scaling=_scaling(model.encoding, choices.scaling),
            labels=dict(zip(classes, labels, strict=True)),
            similar_pairs=similar,
            dissimilar_pairs=len(examples.pairs) - similar,
        ),
        ModelSummary(
            model.method,
            {name: model.settings[name] for name in assessed.main_settings},
            {name: float(share) for name, share in shares},
        ),
        error,
        plain_errors,
        dict(sorted(recall.items(), key=lambda item: (item[1].share, -item[1].rows))),
        assessed.pair_estimate,
        warnings=[],
        cautions=list(cautions),
    )


def _columns(x: Values, encoding: Encoding) -> Iterator[ColumnSummary]:
    gaps, words = x.gap_counts(), dict(zip(x.word_columns, x.words.T, strict=True))
    readers = zip(encoding.readers, encoding.columns, strict=True)
    one_hot = {places[0] for reader, places in readers if isinstance(reader, Categories)}
    for place, column in enumerate(x.columns):
        categories = rare = None
        if place in one_hot:
            sizes = [
                rows for value, rows in Counter(words[column].tolist()).items() if value != GAP
            ]
            categories, rare = len(sizes), sum(rows < LEAST_ROWS for rows in sizes)
        yield ColumnSummary(
            name=column.name,
            kind=column.kind,
            missing=gaps.get(column.name, 0),
            unit=column.unit,
            durations=bool(column.duration) and column.kind == "number",
            day_first=column.day_first,
            categories=categories,
            rare_categories=rare,
        )


def _scaling(encoding: Encoding, setting: ScalingName) -> str | None:
    numbers = next((reader for reader in encoding.readers if type(reader) is Numbers), None)
    if not numbers:
        return None
    if setting != "auto":
        return setting
    if (robust := numbers.scaling.robust) is None:
        return "flags"
    return "robust" if robust.all() else "mixed"
