"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.source import Block, Source, block_rows, check_unpacked

_PANDAS_INDEX = "__index_level_"


class ParquetSource(Source):
    packed = True
    place = "row"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path
        with self._opened() as file:
            fields, self._metadata = list(file.schema_arrow), file.metadata
        self.names = [field.name for field in fields]
        self.usual = [i for i, name in enumerate(self.names) if not name.startswith(_PANDAS_INDEX)]
        self.declared = {
            place: "category"
            for place, field in enumerate(fields)
            if pa.types.is_dictionary(field.type)
        }

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from pyarrow import parquet

        # Given a name, Arrow would take one such as s3:x for an address.
        with self.path.open("rb") as file:
            try:
                yield parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
            except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
                raise SugarError(f"{self.path} is damaged, or is not a Parquet file.") from error

    def count_rows(self, most: int) -> int:
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        check_unpacked(self.path, sum(group.total_byte_size for group in groups))
        return self._metadata.num_rows

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        names, done = {place: self.names[place] for place in (*features, *others)}, 0
        with self._opened() as file:
            size = block_rows(len(names))
            for batch in file.iter_batches(size, columns=list(names.values()), use_threads=False):
                batch.validate(full=True)
                cells = {place: batch.column(name) for place, name in names.items()}
                yield Block(cells, np.arange(len(batch)) + done + 1)
                done += len(batch)
