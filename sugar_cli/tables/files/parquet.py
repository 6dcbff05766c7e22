"""Parquet files, with what pandas notes in them about its index and its own types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.source import Block, Cells, Source, block_rows, check_unpacked, name_key

_PANDAS_INDEX = "__index_level_"  # how pandas stores an index that has no name


class ParquetSource(Source):
    packed = True
    place = "row"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path
        with self._opened() as file:
            schema, self._metadata = file.schema_arrow, file.metadata
        self.names = schema.names
        self.declared = {
            place: "category"
            for place, field in enumerate(schema)
            if pa.types.is_dictionary(field.type)
        }
        self._ranges: dict[int, range] = {}  # an index of evenly spaced numbers has no stored cells
        self._pandas_types: dict[int, Any] = {}
        with suppress(ValueError, LookupError, TypeError):  # other programs write these notes too
            self._read_notes(schema.pandas_metadata or {})
        self.usual = [
            place
            for place, name in enumerate(self.names)
            if place not in self.index and not name.startswith(_PANDAS_INDEX)
        ]

    def _read_notes(self, notes: dict[str, Any]) -> None:
        places = {name: place for place, name in enumerate(self.names)}
        for index in notes["index_columns"]:
            if isinstance(index, str):
                if index in places and not index.startswith(_PANDAS_INDEX):
                    self.index.append(places[index])
            elif index["name"] and name_key(str(index["name"])) not in map(name_key, places):
                numbers = range(index["start"], index["stop"], index["step"])
                if len(numbers) == self._metadata.num_rows:  # or rows were since added or removed
                    self._ranges[len(self.names)] = numbers
                    self.index.append(len(self.names))
                    self.names.append(str(index["name"]))
        for column in notes["columns"]:
            if (place := places.get(column["field_name"])) is None:
                continue
            stated = str(column["numpy_type"])
            if column["pandas_type"] == "categorical":
                self.declared[place] = "category"
            elif stated.startswith(("period[", "interval[")):
                self._pandas_types[place] = pd.api.types.pandas_dtype(stated)
                self.declared[place] = "date" if stated.startswith("period") else "category"

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from pyarrow import parquet

        # Given a name, Arrow would take one such as s3:x for an address.
        with self.path.open("rb") as file:
            try:
                # In nanoseconds, Spark's times before 1677 or after 2262 would wrap round.
                yield parquet.ParquetFile(
                    file, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us"
                )
            except MemoryError:  # Arrow's own is also an ArrowException
                raise
            except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
                raise SugarError(f"{self.path} is damaged, or is not a Parquet file.") from error

    def count_rows(self, most: int) -> int:
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        check_unpacked(self.path, sum(group.total_byte_size for group in groups))
        return self._metadata.num_rows

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        places, done = [*features, *others], 0
        names = {place: self.names[place] for place in places if place not in self._ranges}
        with self._opened() as file:
            size = block_rows(len(names))
            for batch in file.iter_batches(size, columns=list(names.values()), use_threads=False):
                batch.validate(full=True)
                cells = {place: batch.column(name) for place, name in names.items()}
                rows = np.arange(len(batch)) + done
                for place in places:
                    if numbers := self._ranges.get(place):
                        cells[place] = pa.array(numbers.start + numbers.step * rows)
                    elif place in self._pandas_types:
                        kind = self.wanted.get(place, self.declared[place])
                        kind = kind if place in features else "category"
                        cells[place] = _plain(cells[place], self._pandas_types[place], kind)
                yield Block(cells, rows + 1)
                done += len(batch)


def _plain(cells: Cells, pandas_type: Any, kind: str) -> Cells:
    """Periods or intervals, for a column of `kind`: their starts, their numbers, or as printed."""
    cells = getattr(
        cells, "storage", cells
    )  # Arrow knows these types only once pandas has used one
    if not (pa.types.is_struct(cells.type) or pa.types.is_int64(cells.type)) or kind == "number":
        return cells
    values = pd.Series(pandas_type.__from_arrow__(cells))
    if kind == "date" and isinstance(pandas_type, pd.PeriodDtype):
        return pa.array(values.dt.start_time)
    return pa.array(list(map(str, values)), pa.large_string(), mask=values.isna().to_numpy())
