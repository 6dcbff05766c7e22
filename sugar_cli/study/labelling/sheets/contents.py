"""A table's cells as its file has them, kept so that rows can be found by their contents."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.study.labelling.sheets import fingerprints, keys, likeness
from sugar_cli.study.labelling.sheets.fingerprints import Prints
from sugar_cli.tables.columns import find
from sugar_cli.tables.files.arrow import as_text, joined
from sugar_cli.tables.files.source import Cells, is_id_name, name_key
from sugar_cli.tables.reader import Table


class Column:
    """Work on a cell is done once for each distinct value."""

    def __init__(self, cells: Cells) -> None:
        is_quick = pa.types.is_integer(cells.type) or cells.type in (pa.float32(), pa.float64())
        encoded = (cells if is_quick else as_text(cells)).dictionary_encode("encode")
        self._distinct, self._codes = as_text(encoded.dictionary), encoded.indices.to_numpy()

    def cells(self, rows: Integers) -> list[str]:
        return self._distinct.take(self._codes[rows]).to_pylist()

    def cell(self, row: int) -> str:
        return self._distinct[self._codes[row]].as_py()

    def contains(self, text: str) -> Booleans:
        """Which rows have `text` in their cell, in any letter case."""
        found = pc.match_substring(self._distinct, text, ignore_case=True)
        return found.to_numpy(zero_copy_only=False)[self._codes]

    def prints(self) -> Prints:
        return fingerprints.of_cells(self._distinct)[self._codes]

    def is_exactly(self, cell: str, rows: Integers) -> Booleans:
        return fingerprints.of_strings(self.cells(rows)) == fingerprints.of_strings([cell])

    def is_like(self, cell: str, rows: Integers, rounded: bool = False) -> Booleans:
        if 20 * len(rows) > len(self._distinct):
            return likeness.alike(cell, self._readings, rounded)[self._codes[rows]]
        return likeness.alike(cell, _readings(self.cells(rows)), rounded)

    @cached_property
    def _readings(self) -> np.ndarray:
        return _readings(self._distinct.to_pylist())

    def counts_rows(self) -> bool:
        """Whether it holds each whole number from 0 or 1 on just once, in any order."""
        count = len(self._codes)
        if len(self._distinct) < count or not self._distinct[0].as_py().isdecimal():
            return False
        return set(self._distinct.to_pylist()) - {"0", str(count)} == set(map(str, range(1, count)))


def _readings(cells: list[str]) -> np.ndarray:
    return np.array(list(map(likeness.reading, cells))).reshape(-1, len(likeness.Reading._fields))


class Contents:
    """Every column but the label, by its name.

    Those in `naming` only name or count the rows, and may be given out again. The rest, in
    `content`, say what a row is.
    """

    def __init__(self, table: Table) -> None:
        source, self.table = table.source, table
        label, id_place = find(source, [table.columns.label, table.columns.id])
        places = [p for p in dict.fromkeys([id_place, *source.usual]) if p not in (None, label)]
        names = {p: source.names[p] or f"column {p + 1}" for p in places if p is not None}
        blocks = [block.cells for block in source.blocks(list(names))]
        self.columns = {
            name: Column(joined([block.pop(place) for block in blocks]))
            for place, name in names.items()
        }
        self.rows = np.arange(len(table.x))
        self.dropped = [column.name for column in table.left_out if column.asked]
        self.naming = [
            name
            for name, column in self.columns.items()
            if name == table.columns.id
            or (is_id_name(name) and name in table.columns.left_out)
            or column.counts_rows()
        ]
        self.content = [name for name in self.columns if name not in self.naming] or self.naming
        self._prints: dict[frozenset[str], Prints] = {}

    def row_prints(self, names: Collection[str]) -> Prints:
        """Each row's `Key.content`, for these columns."""
        if (wanted := frozenset(names)) not in self._prints:
            total = np.zeros(len(self.rows), np.uint64)
            for name in wanted:
                total += fingerprints.in_column(name, self.columns[name].prints())
            self._prints[wanted] = keys.cut(total, "content")
        return self._prints[wanted]

    def rows_like(self, cells: Mapping[str, str], rows: Integers) -> Integers:
        """Those of `rows` that have all these cells, but for what a spreadsheet does."""
        for name, cell in cells.items():
            if len(rows):
                rows = rows[self.columns[name].is_like(cell, rows)]
        return rows

    def differences(self, cells: Mapping[str, str], row: int, rounded: bool = False) -> list[str]:
        """The columns in which the row is unlike these cells."""
        rows = self.rows[row : row + 1]
        return [
            name
            for name, cell in cells.items()
            if self.columns[name].cell(row) != cell
            and not self.columns[name].is_like(cell, rows, rounded)[0]
        ]


def sheet_names(names: Iterable[str], own: Iterable[str]) -> dict[str, str]:
    """What the table's columns are called on a sheet that has its `own` columns too."""
    taken, shown = set(map(name_key, own)), {}
    for name in names:
        shown[name] = name
        while name_key(shown[name]) in taken:
            shown[name] += " (table)"
        taken.add(name_key(shown[name]))
    return shown
