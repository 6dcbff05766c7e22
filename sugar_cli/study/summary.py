"""All that `sugar fit` says of a table and its model, as plain data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sugar_cli.features.categories import Categories
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.reader import LEAST_ROWS
from sugar_cli.features.scaling import ScalingName
from sugar_cli.features.vocabulary import GAP
from sugar_cli.model.choices import Choices
from sugar_cli.model.cutoffs import USUAL_ACCURACY, Cutoff, cutoff_for
from sugar_cli.model.examples import Examples
from sugar_cli.study import summary_text
from sugar_cli.study.assess.assessment import Assessed, ErrorEstimate, PairEstimate
from sugar_cli.study.assess.estimates import doubling_gain
from sugar_cli.study.assess.folds import Structure
from sugar_cli.study.assess.intervals import Rate
from sugar_cli.study.assess.shares import class_shares
from sugar_cli.study.caution import Caution
from sugar_cli.study.figures import ErrorRate, Recall, Scope, named_confusion, recalls
from sugar_cli.study.summary_json import as_json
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
    encoder: str | None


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
class Summary:
    """How a table was read, what was trained on it, and how far to trust that.

    `str()` gives the text that `sugar fit` prints. Errors and shares are fractions, from 0 to 1.
    With too few labels to estimate them, they are None or empty.

    Attributes
    ----------
    table : TableSummary
    model : ModelSummary
    error : ErrorRate or None
        The `estimate` of the error, and the `low` and `high` ends of its 95% interval.
    error_for : Scope or None
        The rows that the error, the recall and the confusion matrix are for.
    plain_errors : dict of str to ErrorRate
        The errors of plain models on the same rows, by the models' names.
    recall : dict of str to Recall
        For each class with two held-out rows or more. The one that is found least comes first.
    confusion : dict of str to dict of str to float
        The share of the rows that have each class and get each prediction, if it is not 0.
    shares : dict of str to Rate
        Each class's share of the whole table, with its 95% interval. The largest comes first.
    accepted : Cutoff or None
        The `share` of the predictions that can be accepted at an accuracy of 95%.
    doubling_gain : float or None
        Roughly how far the error would fall with twice the labels. It needs unlabelled rows.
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
    error: ErrorRate | None = None
    error_for: Scope | None = None
    plain_errors: dict[str, ErrorRate] = field(default_factory=dict)
    recall: dict[str, Recall] = field(default_factory=dict)
    confusion: dict[str, dict[str, float]] = field(default_factory=dict)
    shares: dict[str, Rate] = field(default_factory=dict)
    accepted: Cutoff | None = None
    doubling_gain: float | None = None
    auc: PairEstimate | None = None
    warnings: list[Caution] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)

    @property
    def verdict(self) -> dict[str, str]:
        """In plain words: the model's `quality`, what to `accept`, and whether to `label_more`."""
        return summary_text.verdict(self)

    def to_json(self) -> str:
        """The text that `sugar fit --json` writes, in which the figures are in percent."""
        return as_json(self)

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
    structure: Structure,
) -> Summary:
    """Whoever read the input adds the warnings."""
    model, estimate, similar = assessed.model, assessed.estimate, int(examples.pairs.similar.sum())
    labels = np.bincount(examples.labels[examples.labelled], minlength=len(classes)).tolist()
    shares = sorted(model.trained.shares().items(), key=lambda item: -item[1])
    summary = Summary(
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
        auc=assessed.pair_estimate,
        cautions=list(cautions),
    )
    if not estimate:
        return summary
    together = estimate.folds.together
    group = structure.group_column if "groups" in together else None
    scope = Scope(len(examples.unlabelled), group, structure.time_column, together)
    return replace(_with_figures(summary, estimate, classes), error_for=scope)


def _with_figures(summary: Summary, estimate: ErrorEstimate, classes: Sequence[str]) -> Summary:
    def counted(error: Rate) -> ErrorRate:
        return ErrorRate(error.estimate, error.low, error.high, len(estimate.held_out.rows))

    shares = zip(classes, class_shares(estimate.evidence), strict=True)
    return replace(
        summary,
        error=counted(estimate.errors.error),
        plain_errors={name: counted(estimate.plain_error(name)) for name in estimate.plain},
        recall=recalls(estimate.errors, classes),
        confusion=named_confusion(estimate.errors, classes),
        shares=dict(sorted(shares, key=lambda item: -item[1].estimate)),
        accepted=cutoff_for(estimate.cutoffs, USUAL_ACCURACY),
        doubling_gain=doubling_gain(estimate.evidence, estimate.errors.error.estimate),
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
            encoder=column.encoder.name if column.encoder else None,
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
