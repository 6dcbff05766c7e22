"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sugar_cli.core.errors import SugarError
from sugar_cli.estimators import assessment
from sugar_cli.estimators.assessment import ErrorEstimate, PairEstimate
from sugar_cli.estimators.cautions import Caution, cautions
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.estimators.table_output import is_output_name
from sugar_cli.estimators.training import Choices, Examples, Training, part_of
from sugar_cli.methods.base import Progress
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


@dataclass(frozen=True)
class Fitted:
    """The model, trained on every row, and what is known of it.

    A model with classes may have an `estimate`, and one without may have a `pair_estimate`. One
    training takes about `seconds`. `warnings` were given before it, and `cautions` come after.
    """

    saved: TableModel
    table: Table
    examples: Examples
    choices: Choices
    main_settings: tuple[str, ...]
    seconds: float
    folds: int
    estimate: ErrorEstimate | None
    pair_estimate: PairEstimate | None
    warnings: list[str]
    cautions: list[Caution]


def fit_table(request: Request, choices: Choices, warn: Callable[[str], None]) -> Fitted:
    warnings: list[str] = []

    def note(warning: str) -> None:
        warnings.append(warning)
        warn(warning)

    table, classes, examples = read_examples(request, note)
    training = Training(examples, choices)
    if warning := training.pair_warning():
        note(warning)
    main_settings = training.method.main_settings(labelled=bool(classes))
    seconds, folds = sum(training.seconds), assessment.affordable_folds(training)
    estimate = pair_estimate = None
    with progress_bar("Training") as progress:
        first = 1 / (folds + 1)
        model = training.run(part_of(progress, 0, first))
        del training  # and with it an encoded copy of the table
        rest = part_of(progress, first, 1)
        if classes:
            estimate = assessment.estimate_error(examples, choices, folds, rest)
        elif examples.pairs:
            pair_estimate = assessment.estimate_auc(examples, choices, folds, rest)
    return Fitted(
        saved=TableModel(model, table.columns, classes),
        table=table,
        examples=examples,
        choices=choices,
        main_settings=main_settings,
        seconds=seconds,
        folds=folds,
        estimate=estimate,
        pair_estimate=pair_estimate,
        warnings=warnings,
        cautions=cautions(model, examples, classes, estimate) if classes else [],
    )


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, total=100, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress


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
