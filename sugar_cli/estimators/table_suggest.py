"""What `sugar suggest` writes: a sheet of rows to label, or of labels to look at again."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import guard
from sugar_cli.estimators.choices import Choices
from sugar_cli.estimators.suggestions import labels_to_recheck, rows_to_label
from sugar_cli.estimators.table_fit import progress_bar
from sugar_cli.estimators.table_input import TableInput
from sugar_cli.estimators.table_output import csv_lines
from sugar_cli.tables import answers
from sugar_cli.tables.files.source import name_key
from sugar_cli.tables.reader import Table


def require_no_answers(output: Path, given: TableInput) -> None:
    """Someone's labelling must not be lost when a command is run a second time."""
    names = [*given.classes, ""]  # the last stands for no label, which is −1
    labels = [names[label] for label in given.examples.labels]
    if answers.holds_other_labels(output, given.table, labels):
        raise SugarError(
            f"{output} holds answers, which would be lost. Give it with --answers, and give the "
            "output another name."
        )


def labelling_sheet(
    given: TableInput, choices: Choices, count: int, warn: Callable[[str], None]
) -> bytes:
    keys = answers.row_keys(given.table)
    with progress_bar("Choosing") as progress:
        rows = rows_to_label(given.examples, choices, count, progress)
    if len(rows) < min(count, len(given.examples.unlabelled)):
        warn(
            f"Only {len(rows):,} rows are listed. The others nearly copy a listed or labelled row."
        )
    return _sheet(given.table, keys, rows, [""] * len(rows), {})


def recheck_sheet(
    given: TableInput, choices: Choices, count: int, warn: Callable[[str], None]
) -> bytes:
    keys = answers.row_keys(given.table)
    with progress_bar("Checking") as progress:
        suspects = labels_to_recheck(given.examples, choices, count, progress)
    if not suspects:
        warn("No row is listed, because every label is also its row's likeliest class.")
    notes = {
        "label_probability": [f"{each.given_probability:.3g}" for each in suspects],
        "likelier": [given.classes[each.likelier] for each in suspects],
        "likelier_probability": [f"{each.likelier_probability:.3g}" for each in suspects],
    }
    rows = np.array([each.row for each in suspects], np.int64)
    return _sheet(given.table, keys, rows, [given.classes[s.given] for s in suspects], notes)


def _sheet(
    table: Table,
    keys: Sequence[str],
    rows: Integers,
    labels: Sequence[str],
    notes: Mapping[str, Sequence[str]],
) -> bytes:
    names = [answers.key_name(table), table.columns.label or answers.LABEL, *notes]
    if len(set(map(name_key, names))) < len(names):
        raise SugarError(
            f"The sheet's columns would be {', '.join(names)}. Rename the repeated one."
        )
    shown = answers.shown_columns(table, names)
    cells = answers.cells_of(table.source, list(shown.values()), rows)
    own = zip([keys[row] for row in rows], labels, *notes.values(), strict=True)
    lines = [[*names, *shown], *([*first, *rest] for first, rest in zip(own, cells, strict=True))]
    return csv_lines([list(map(guard, line)) for line in lines])
