"""Data in memory, such as a DataFrame or a matrix, read by the same rules as a file."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.model.model_file import TableModel
from sugar_cli.study.predictions import Warn, new_rows
from sugar_cli.tables.cells.kinds import LeftOut
from sugar_cli.tables.cells.parser import Parser
from sugar_cli.tables.columns import Columns, find, match, require
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.frame import FrameSource, is_frame
from sugar_cli.tables.files.source import name_key
from sugar_cli.tables.reader import (
    Options,
    Stream,
    Table,
    id_as_feature,
    kinds_of,
    require_features,
)
from sugar_cli.tables.values import Values


def open_frame(data: Any, title: str) -> FrameSource:
    """Columns without names are numbered from 1, as in an .npy file.

    A named index may be the id or the label, but is no feature, as in a Parquet file.
    """
    if not is_frame(data):
        if sparse.issparse(data) or np.ndim(data) != 2 or not np.size(data):
            raise SugarError(f"{title} must be a DataFrame, or a dense matrix of rows and columns.")
        data = pd.DataFrame(data).infer_objects()
    width, named = data.shape[1], True
    if isinstance(data, pd.DataFrame):
        named = any(isinstance(name, str) for name in data.columns)
        if not named:
            data = data.set_axis([str(place + 1) for place in range(width)], axis=1)
        levels = [name for name in data.index.names if isinstance(name, str) and name not in data]
        data = data.assign(**{name: data.index.get_level_values(name) for name in levels})
    source = FrameSource(data)
    source.title, source.named = title, named
    source.usual, source.index = source.usual[:width], source.usual[width:]
    return source


def read_frame(source: FrameSource, options: Options, label: str | None, id: str | None) -> Table:
    """What `read_table` is to a file."""
    if options.sheet or options.encoding:
        raise SugarError(f"{source.title} is not a file, so it has no sheet and no encoding.")
    if options.label_optional and find(source, [label]) == [None]:
        label = None
    uses = {use: name for use, name in (("label", label), ("id", id)) if name is not None}
    texts = dict(zip(uses, require(source, list(uses.values())), strict=True))
    dropped, categorical = require(source, options.drop), require(source, options.categorical)
    taken = [*texts.values(), *dict.fromkeys(dropped)]
    if twice := [place for place in taken if taken.count(place) > 1]:
        raise SugarError(
            f"{source.names[twice[0]]!r} can be only one of the label, the id and a dropped column."
        )
    offered = [*source.usual, *(place for place in source.index if place in categorical)]
    features = [place for place in offered if place not in taken] or id_as_feature(source, texts)
    find(source, [source.names[place] for place in features])  # each name must come once
    block = source.whole()
    require_features(source, block, features, texts)
    columns, left_out = kinds_of(source, block, features, categorical, source.named, options.keep)
    left_out += [LeftOut(source.names[p], "you dropped it", True) for p in sorted(set(dropped))]
    index = [place for place in source.index if place not in (*features, *taken)]
    left_out += [LeftOut(source.names[place], "it is the table's index") for place in index]
    x = Parser(source, columns, lambda: [block], options.advice).values(block)
    names = {use: source.names[place] for use, place in texts.items()}
    unused = tuple(column.name for column in left_out)
    known = Columns(x.columns, source.named, names.get("label"), names.get("id"), unused)
    cells = {use: as_text(block.cells[place]).to_pylist() for use, place in texts.items()}
    return Table(source, known, x, cells, block.places, left_out)


class FrameStream:
    """What `Stream` is to a file. Its rows come in one block."""

    def __init__(self, data: Any, title: str, columns: Columns) -> None:
        self.source = source = open_frame(data, title)
        features, label, self._id = match(source, columns)
        self._columns = dict(zip(features, columns.features, strict=True))
        self.id_name = None if self._id is None else source.names[self._id]
        used, left_out = {*features, label, self._id}, set(map(name_key, columns.left_out))
        names = [source.names[place] for place in source.usual if place not in used]
        self.unused = [name for name in names if name_key(name) not in left_out]

    def __iter__(self) -> Iterator[tuple[Values, list[str]]]:
        block = self.source.whole()
        ids = [] if self._id is None else as_text(block.cells[self._id]).to_pylist()
        yield Parser(self.source, self._columns, lambda: [block]).values(block), ids


def apply_to(
    data: Any, saved: TableModel, function: Callable[[Values], Floats], warn: Warn
) -> tuple[Floats, pd.Index]:
    """`function` of every row of a file, a DataFrame or a matrix, and what the rows are called."""
    columns = saved.columns
    table = Stream(Path(data), columns) if is_path(data) else FrameStream(data, "data", columns)
    parts, ids = [], []
    for x, more_ids in new_rows(saved, table, warn):
        parts.append(function(x))
        ids += more_ids
    return np.concatenate(parts), index_of(data, table.id_name, ids, sum(map(len, parts)))


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def rows_of(data: Any) -> list[tuple[Any, ...]]:
    return list(map(tuple, data.itertuples(index=False) if hasattr(data, "itertuples") else data))


def index_of(data: Any, id_name: str | None, ids: list[str] | None, rows: int) -> pd.Index:
    """What Python calls the rows: their ids, or a DataFrame's index, or else their positions."""
    if isinstance(data, pd.DataFrame):
        return pd.Index(data[id_name]) if id_name in data else data.index
    return pd.Index(ids, name=id_name) if ids else pd.RangeIndex(rows)


def as_labels(values: Iterable[Any]) -> tuple[list[str], str]:
    """Python's values as they would be typed in a file, and NumPy's name for their type."""
    if isinstance(values, str) or getattr(values, "ndim", 1) != 1:
        raise SugarError("labels must have one value for each row. To name a column, use `label`.")
    if not (values := list(values)):
        return [], "str"
    source = FrameSource(pd.DataFrame({"label": pd.Series(values, dtype=object)}))
    return as_text(source.whole().cells[0]).to_pylist(), type_of_column(source, "label")


def type_of_column(source: object, name: str | None) -> str:
    """NumPy's name for the type of a column of labels. Those of a file are text."""
    if not isinstance(source, FrameSource) or (place := find(source, [name])[0]) is None:
        return "str"
    kind = source.whole().cells[place].type
    kind = getattr(kind, "value_type", kind)
    if pa.types.is_boolean(kind):
        return "bool"
    return (
        "int64" if pa.types.is_integer(kind) else "float64" if pa.types.is_floating(kind) else "str"
    )
