"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sugar_cli.core.errors import SugarError
from sugar_cli.estimators import assessment
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.estimators.table_output import is_output_name
from sugar_cli.estimators.training import Choices, Examples, Training, part_of
from sugar_cli.methods.base import Progress
from sugar_cli.tables import summary
from sugar_cli.tables.doubts import doubts_about_rows
from sugar_cli.tables.labels import UNLABELLED, doubts_about, number_classes, without_marks
from sugar_cli.tables.pairs import Pairs, read_pairs
from sugar_cli.tables.reader import Options, Table, read_table

_BAR = "{l_bar}{bar}| {remaining} left"
_ADVICE = (
    "To read such a column as categories, add --categorical COLUMN. To leave it out, add --drop "
    "COLUMN."
)


@dataclass(frozen=True)
class Request:
    """The table that `sugar fit` was given, and its options for reading it."""

    path: Path
    label: str | None = None
    id: str | None = None
    pairs: Path | None = None
    unlabelled: Sequence[str] = ()
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    sheet: str | None = None


def fit_table(
    request: Request, choices: Choices, warn: Callable[[str], None]
) -> tuple[TableModel, list[str]]:
    """The model, trained on every row, and the lines of a report on it."""
    table, classes, examples = read_examples(request, warn)
    training = Training(examples, choices)
    if warning := training.pair_warning():
        warn(warning)
    reading = summary.describe(table, training.encoding, choices.scaling)
    report = [_describe_data(examples), *reading, _describe_model(training)]

    folds = assessment.affordable_folds(training)
    with tqdm(desc="Training", total=100, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        first = 1 / (folds + 1)
        model = training.run(part_of(progress, 0, first))
        del training  # and with it an encoded copy of the table
        assess = _report_error if classes else _report_auc
        report += assess(examples, choices, folds, part_of(progress, first, 1))
    return TableModel(model, table.columns, classes), report


def read_examples(
    request: Request, warn: Callable[[str], None]
) -> tuple[Table, tuple[str, ...], Examples]:
    """The table, its classes, and its rows with their labels and pairs."""
    if request.id and is_output_name(request.id):
        raise SugarError(f"The output has its own column {request.id!r}. Rename the id column.")
    if request.unlabelled and request.label is None:
        raise SugarError("--unlabelled names values of the label column, so it needs --label.")
    options = Options(request.drop, request.categorical, request.sheet, _ADVICE)
    table = read_table(request.path, options, None, label=request.label, id=request.id)
    for remark in table.source.remarks:
        warn(remark)
    classes: tuple[str, ...] = ()
    labels = np.full(len(table.x), UNLABELLED)
    cells = without_marks(table.texts.get("label", []), request.unlabelled)
    # Beside pairs, a label column with nothing in it yet is no mistake.
    if cells and (any(cells) or not request.pairs):
        column = f"{table.source.title}: the column {table.columns.label!r}"
        classes, labels = number_classes(cells, column)
    if not table.x.rows_differ():
        raise SugarError(
            f"{table.source.title} has no two rows that differ, so there is nothing to learn."
        )
    for doubt in (*doubts_about_rows(table), *doubts_about(classes, labels, "--unlabelled {}")):
        warn(doubt)
    pairs = read_pairs(request.pairs, table, labels, warn) if request.pairs else Pairs()
    return table, classes, Examples(table.x, labels, len(classes), pairs)


def _describe_data(examples: Examples) -> str:
    parts = [f"{len(examples.x):,} rows of {examples.x.shape[1]:,} features"]
    if examples.class_count:
        parts.append(f"{len(examples.labelled):,} labelled, in {examples.class_count:,} classes")
    if pairs := examples.pairs:
        similar = pairs.similar.sum()
        parts.append(f"{similar:,} similar and {len(pairs) - similar:,} dissimilar pairs")
    return f"Data: {'; '.join(parts)}."


def _describe_model(training: Training) -> str:
    shown = training.method.main_settings(labelled=len(training.problem.supervision.rows) > 0)
    settings = [f"{name}={training.settings[name]}" for name in shown]
    return f"Model: {', '.join([training.choices.method, *settings])}."


def _report_error(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> list[str]:
    estimate = assessment.estimate_error(examples, choices, folds, progress)
    if not estimate:
        return [
            f"No estimate of the error: that needs {assessment.LEAST_TO_SCORE} labelled rows, in "
            "classes that have two labels or more.",
            "The saved model is trained on all labels.",
        ]
    return [
        f"Estimated error, on {estimate.model.rows:,} labelled rows held out from training:",
        f"  {choices.method:<20} {estimate.model}",
        f"  {'logistic regression':<20} {estimate.logistic}",
        "The estimate comes from cross-validation. The saved model is trained on all labels.",
    ]


def _report_auc(examples: Examples, choices: Choices, folds: int, progress: Progress) -> list[str]:
    use = "The model has no classes, so use it with `sugar encode`, not `sugar predict`."
    if not examples.pairs:
        return ["No estimate of quality: that needs labels (--label) or pairs (--pairs).", use]
    estimate = assessment.estimate_auc(examples, choices, folds, progress)
    if not estimate:
        return [f"No estimate of the AUC: that needs {assessment.LEAST_TO_SCORE} pairs.", use]
    stand_in = (
        f"There are too few {estimate.stand_in} pairs, so random pairs stand in for "
        f"{estimate.stand_in} ones. That lowers both figures."
    )
    return [
        f"AUC on {estimate.pairs:,} held-out pairs (0.5 is chance, 1 is perfect):",
        f"  learned features  {estimate.features:.3f}",
        f"  scaled columns    {estimate.columns:.3f}",
        *([stand_in] if estimate.stand_in else []),
        use,
    ]
