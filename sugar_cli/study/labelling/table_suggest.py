"""What `sugar suggest` writes: a sheet of rows to label, or of labels to look at again."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from sugar_cli.model.choices import Choices
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.sheets.sheet import NOTES, new_sheet
from sugar_cli.study.labelling.suggestions import labels_to_recheck, rows_to_label
from sugar_cli.study.table_fit import progress_bar
from sugar_cli.study.table_input import TableInput


def labelling_sheet(
    given: TableInput, choices: Choices, count: int, warn: Callable[[str], None], typed: bool
) -> pa.RecordBatch:
    with progress_bar("Choosing") as progress:
        rows = rows_to_label(given.examples, choices, count, progress)
    if len(rows) < min(count, len(given.examples.unlabelled)):
        warn(
            f"Only {len(rows):,} rows are listed. The others nearly copy a listed or labelled row."
        )
    return new_sheet(Contents(given.table), rows, [Draw.CHOSEN] * len(rows), typed=typed)


def recheck_sheet(
    given: TableInput, choices: Choices, count: int, warn: Callable[[str], None], typed: bool
) -> pa.RecordBatch:
    with progress_bar("Checking") as progress:
        suspects = labels_to_recheck(given.examples, choices, count, progress)
    if not suspects:
        warn("No row is listed, because every label is also its row's likeliest class.")
    columns = (
        [f"{each.given_probability:.3g}" for each in suspects],
        [given.classes[each.likelier] for each in suspects],
        [f"{each.likelier_probability:.3g}" for each in suspects],
    )
    rows = np.array([each.row for each in suspects], np.int64)
    labels = [given.classes[each.given] for each in suspects]
    notes = dict(zip(NOTES, columns, strict=True))
    return new_sheet(Contents(given.table), rows, [Draw.RECHECK] * len(rows), labels, notes, typed)
