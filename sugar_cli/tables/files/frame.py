"""DataFrames of pandas or Polars, and Arrow tables, as they are given to the estimators."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.arrow import as_text, joined
from sugar_cli.tables.files.source import Block, Cells, Source


def is_frame(x: object) -> bool:
    if isinstance(x, pd.DataFrame):
        return not hasattr(x, "sparse")  # scikit-learn makes a sparse matrix of that
    return isinstance(x, pa.Table) or (hasattr(x, "to_arrow") and hasattr(x, "columns"))


class FrameSource(Source):
    """The rows of one frame or more, in turn. They are numbered from 0, as Python numbers them."""

    place = "row"

    def __init__(self, *frames: Any) -> None:
        super().__init__("X followed by unlabelled" if frames[1:] else "X")
        first = frames[0]
        self.names = list(
            map(str, first.column_names if isinstance(first, pa.Table) else first.columns)
        )
        self.usual, self._rows = list(range(len(self.names))), sum(map(len, frames))
        if not (self.names and self._rows):
            raise SugarError(f"X needs a row and a column, but has the shape {first.shape}.")
        columns = list(zip(*map(_columns, frames), strict=True))
        self.declared = {
            place: "category"
            for place, parts in enumerate(columns)
            if pa.types.is_dictionary(parts[0].type)
        }
        self._cells = list(map(_joined, columns))
        self.single_precision = all(cells.type == pa.float32() for cells in self._cells)

    def count_rows(self, most: int) -> int:
        return self._rows

    def whole(self) -> Block:
        return Block(dict(enumerate(self._cells)), np.arange(self._rows))

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        yield self.whole()  # it is in memory already


def _columns(frame: Any) -> list[Cells]:
    if isinstance(frame, pd.DataFrame):
        return [_cells(series) for _, series in frame.items()]
    table = frame if isinstance(frame, pa.Table) else frame.to_arrow()
    return list(map(_whole, table.columns))


def _joined(parts: Sequence[Cells]) -> Cells:
    """Two frames may give one column different types, as integers and floats with gaps."""
    if len({part.type for part in parts}) > 1:
        numeric = all(pa.types.is_integer(p.type) or pa.types.is_floating(p.type) for p in parts)
        parts = [p.cast(pa.float64(), safe=False) if numeric else as_text(p) for p in parts]
    return joined(parts)


def _cells(series: Any) -> Cells:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if series.dtype.kind == "c":
        raise SugarError(f"Complex data not supported, as in the column {series.name!r}.")
    try:
        cells = _whole(pa.array(series, from_pandas=True))
        kind = getattr(cells.type, "value_type", cells.type)
        # Arrow would move objects of several time zones into the first one's.
        rezoned = series.dtype == object and getattr(kind, "tz", None)
        if not (isinstance(kind, pa.BaseExtensionType) or rezoned):
            return cells
    except (pa.ArrowException, OverflowError):
        pass
    # Objects of mixed types, periods and intervals are read as they are printed.
    texts = [str(value) for value in series]
    cells = pa.array(texts, pa.large_string(), mask=series.isna().to_numpy())
    return cells.dictionary_encode() if isinstance(series.dtype, pd.CategoricalDtype) else cells


def _whole(cells: Cells) -> Cells:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
