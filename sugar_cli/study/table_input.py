"""From the files that `sugar fit` and `sugar suggest` are given to rows, labels and pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.model.examples import Examples
from sugar_cli.study.labelling.sheets.answers import Answer, read_answers
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.sheet import LABEL
from sugar_cli.study.table_output import is_output_name
from sugar_cli.tables.columns import find
from sugar_cli.tables.doubts import doubts_about_rows
from sugar_cli.tables.labels import UNLABELLED, doubts_about, number_classes, without_marks
from sugar_cli.tables.pairs import Pairs, read_pairs
from sugar_cli.tables.reader import Options, Table, read_table

_ADVICE = (
    "To read such a column as categories, add --categorical COLUMN. To leave it out, add --drop "
    "COLUMN."
)


@dataclass(frozen=True)
class Request:
    """A table, and the options for reading it."""

    path: Path
    label: str | None = None
    id: str | None = None
    pairs: Path | None = None
    unlabelled: Sequence[str] = ()
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    sheet: str | None = None
    answers: Sequence[Path] = ()
    encoding: str | None = None
    many_classes: bool = False


@dataclass(frozen=True)
class TableInput:
    """`answered` counts the rows that have a label only because a sheet of answers gave one."""

    table: Table
    classes: tuple[str, ...]
    examples: Examples
    answered: int
    answers: Sequence[Answer] = ()


def read_input(
    request: Request, warn: Callable[[str], None], suggesting: bool = False
) -> TableInput:
    """When `suggesting` rows to label, the table may have fewer than two classes so far."""
    if request.id and is_output_name(request.id):
        raise SugarError(f"The output has its own column {request.id!r}. Rename the id column.")
    if request.unlabelled and request.label is None and not request.answers:
        raise SugarError("--unlabelled names values of the label column, so it needs --label.")
    table = _read(request, warn, has_sheet=suggesting or bool(request.answers))
    own = cells = without_marks(table.texts.get("label", []), request.unlabelled)
    answers = []
    if request.answers:
        answers = read_answers(request.answers, Contents(table), own, warn, request.encoding)
        given = {answer.row: answer.label for answer in answers}
        cells = [given.get(row, cell) for row, cell in enumerate(own)]
        cells = without_marks(cells, request.unlabelled)
    answered = sum(bool(new) > bool(old) for old, new in zip(own, cells, strict=True))
    classes = tuple(sorted(set(cells) - {""}))
    labels = np.full(len(table.x), UNLABELLED)
    if suggesting and len(classes) < 2:
        labels[np.flatnonzero(np.array(cells, object))] = 0
    elif cells and (classes or not request.pairs):  # beside pairs, no label yet is no mistake
        column = f"{table.source.title}: the column {table.columns.label!r}"
        classes, labels = number_classes(cells, column, request.many_classes)
    if not table.x.rows_differ():
        raise SugarError(
            f"{table.source.title} has no two rows that differ, so there is nothing to learn."
        )
    for doubt in (*doubts_about_rows(table), *doubts_about(classes, labels, "--unlabelled {}")):
        warn(doubt)
    pairs = Pairs()
    if request.pairs:
        pairs = read_pairs(request.pairs, table, labels, warn, request.encoding)
    examples = Examples(table.x, labels, len(classes), pairs)
    return TableInput(table, classes, examples, answered, answers)


def _read(request: Request, warn: Callable[[str], None], has_sheet: bool) -> Table:
    """If labels come on a sheet, a table that has no column for them gets an empty one."""
    options = Options(
        request.drop, request.categorical, request.sheet, _ADVICE, has_sheet, request.encoding
    )
    table = read_table(request.path, options, None, label=request.label, id=request.id)
    for remark in table.source.remarks:
        warn(remark)
    if not has_sheet or table.columns.label:
        return table
    name, title = request.label or LABEL, table.source.title
    if find(table.source, [name]) != [None]:
        raise SugarError(
            f"{title} has a column {name!r}. If it holds the classes, add --label {name}. If not, "
            "give --label a new name for them."
        )
    if request.label and not request.answers:
        warn(f"{title} has no column {name!r:.60}, so no row has a label yet.")
    texts = table.texts | {"label": [""] * len(table.x)}
    return replace(table, columns=replace(table.columns, label=name), texts=texts)
