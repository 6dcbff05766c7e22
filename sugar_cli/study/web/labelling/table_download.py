"""The user's table with a label in every row, and who gave it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from sugar_cli.study.labelling.sheets.contents import Contents, sheet_names
from sugar_cli.study.labelling.sheets.sheet import cells_array
from sugar_cli.study.predictions import ACCEPTED, LABELLED_BY
from sugar_cli.tables.files.source import block_rows

_DECIMALS = 6  # of a probability


def labelled_table(
    contents: Contents, labels: Sequence[str], predicted: pd.DataFrame | None, typed: bool
) -> Iterator[pa.RecordBatch]:
    """`predicted` is from `Study.predict`. If `typed`, numbers are numbers and not text."""
    table, label = contents.table, str(contents.table.columns.label)
    by_person = np.array(labels, object) != ""
    guess, probability, accepted = np.full(len(labels), ""), np.full(len(labels), np.nan), False
    if predicted is not None:
        guess, accepted = predicted.prediction.to_numpy(), predicted[ACCEPTED].to_numpy()
        probability = predicted.iloc[:, 2:].to_numpy().max(axis=1).round(_DECIMALS)
    own = {
        LABELLED_BY: pa.array(np.where(by_person, "person", np.where(guess != "", "model", ""))),
        "probability": pa.array(np.where(by_person, np.nan, probability), from_pandas=True),
        ACCEPTED: pa.array(by_person | accepted),
    }
    numbers = {column.name for column in table.columns.features if column.kind == "number"}
    columns = {
        name: cells_array(column.cells(contents.rows), typed and name in numbers)
        for name, column in contents.columns.items()
    }
    columns[label] = pa.array(np.where(by_person, np.array(labels, object), guess), pa.string())
    places = {name: place for place, name in enumerate(table.source.names)}
    names = sheet_names(sorted(columns, key=lambda name: places.get(name, len(places))), own)
    whole = pa.record_batch([*map(columns.get, names), *own.values()], [*names.values(), *own])
    size = block_rows(whole.num_columns)
    return (whole.slice(start, size) for start in range(0, len(whole), size))
