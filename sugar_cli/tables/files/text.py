"""CSV and TSV files, which may be gzipped."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files import layout
from sugar_cli.tables.files.bulk import END, BulkReader
from sugar_cli.tables.files.grid import Grid, Part
from sugar_cli.tables.files.layout import Row
from sugar_cli.tables.files.lines import (
    MAX_LINE_CHARACTERS,
    count_lines,
    encoding_of,
    misnamed,
    text_lines,
)
from sugar_cli.tables.files.source import Hints, is_id_name, name_key

_SAMPLE_CHARACTERS = 2_000_000
_SEPARATORS = "\t;,| "  # a tie goes to the earlier: the later are likelier to be part of a cell
_HUGE_CELL = (
    f"a quote that is never closed, or a cell past the limit of {MAX_LINE_CHARACTERS:,} characters"
)


def _csv_rows(lines: Iterable[str], separator: str) -> Any:
    # The module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def records(path: Path, lines: Iterable[str], separator: str, width: int) -> Iterator[Row]:
    """Yield the rows of a file whose table is `width` cells wide, and refuse stray quotes."""
    reader = _csv_rows(chain(lines, [END]), separator)
    line = lines_read = 0
    try:
        for line, row in enumerate(reader, 1):
            if row and row[-1].endswith(END):
                if len(row) > 1 or row[0] != END:
                    raise SugarError(f"{path}, line {line}: a quote is never closed.")
                return
            if reader.line_num > lines_read + 1 and _swallows_rows(row, separator, width):
                raise SugarError(
                    f"{path}, line {line}: a quote is only closed on a later line, so that rows "
                    "become part of one cell. Remove it."
                )
            lines_read = reader.line_num
            yield row
    except csv.Error as error:
        raise SugarError(f"{path}, line {line + 1} has {_HUGE_CELL}.") from error


def _swallows_rows(row: Row, separator: str, width: int) -> bool:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them.

    Such a cell has a row's worth of separators for each line. Those of prose do not count: there
    a space follows, or the last three digits of a number.
    """
    pattern = re.escape(separator) + (r"(?![ \r\n]|\d{3}\b)" if width < 3 else "(?! )")
    for cell in row:
        breaks = len(re.findall(r"[\r\n]+", cell))
        needed = (width - 1) * breaks - max(0, width - len(row))
        if breaks and separator != " " and len(re.findall(pattern, cell)) >= max(1, needed):
            return True
    return False


def first_lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = []
    size = 0
    with closing(text_lines(path, encoding)) as file:  # type: ignore[type-var]
        while size < _SAMPLE_CHARACTERS and len(lines) < layout.SAMPLE_LINES:
            lines.append(next(file, ""))
            size += len(lines[-1])
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise misnamed(path) or SugarError(
                f"{path}, line {number} has a NUL character, which text does not have. Remove it, "
                "or, if the file is UTF-16, add --encoding utf-16-le."
            )
    return lines


def separated(lines: Iterable[str], expected: Collection[str]) -> tuple[str, list[Row]]:
    """The separator, and the rows by it. It yields the most `expected` names, in even rows."""
    keys, text = {name_key(name) for name in expected}, "".join(lines)

    def split(separator: str) -> list[Row]:
        try:
            return [[cell.strip() for cell in row] for row in _csv_rows(lines, separator)]
        except csv.Error:  # by the wrong separator, a quote may join lines into a huge cell
            return []

    def merit(separator: str) -> tuple[int, float, int]:
        rows = readings[separator]
        names = max((layout.names_found(row, keys) for row in rows), default=-1)
        widths = Counter(len(row) for row in rows if len(row) > 1 and any(row))
        even = max(widths.values(), default=0)
        numbers = sum(layout.is_number(cell) for row in rows for cell in row)
        if separator == " ":  # in nearly every file, so it separates only where nothing else does
            filled = list(filter(any, rows))
            # Sentences of one length are even too, but their column's name is a single word.
            is_prose = even and len(filled[0]) == 1 and 2 * numbers < sum(map(len, filled[1:]))
            return names, 0.5 if even > 0.8 * len(filled) and not is_prose else -1, numbers
        return names, even, numbers

    readings = {sign: split(sign) for sign in _SEPARATORS if sign in text or sign == ","}
    separator = max(readings, key=merit)
    headers = [row for row in readings[separator] if layout.names_found(row, keys)]
    # A table of one column has no separator in its header, whatever its cells hold.
    if merit(separator)[0] == merit(",")[0] == 1 and max(map(len, (*headers, *readings[","]))) == 1:
        separator = ","
    # Nor is a sign a separator if it splits only a few of the texts in one column.
    split_rows = sum(len(row) > 1 for row in readings[separator])
    if not headers and not merit(",")[1] and 2 * split_rows < sum(map(any, readings[","])):
        separator = ","
    return separator, readings[separator]


class TextSource(Grid):
    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path)
        self.path, self._encoding = path, encoding_of(path, hints.encoding, self.remark)
        self._first_lines = first_lines(path, self._encoding)
        self.separator, sample = separated(self._first_lines, hints.names)
        if any(self._first_lines) and not sample:
            raise SugarError(f"{path} has {_HUGE_CELL}.")
        self.usual_mark = "," if self.separator == ";" else "."
        self.find_header(sample, hints)

    def rows(self) -> Iterator[Row]:
        return self._records(text_lines(self.path, self._encoding))

    def parts(self, columns: Sequence[int]) -> Iterator[Part]:
        lines = text_lines(self.path, self._encoding)
        bulk = BulkReader(lines, self.separator, self.names, columns)
        for line, row in islice(enumerate(self._records(bulk), 1), self.header_line, None):
            if row:
                yield line, row
                if not bulk.waiting and (block := bulk.take(line + 1)):
                    yield block

    def _records(self, lines: Iterable[str]) -> Iterator[Row]:
        return records(self.path, lines, self.separator, len(self.names))

    def count_rows(self, most: int) -> int:
        return count_lines(
            self.path, self.header_line, self.separator + " \r\n", most, self._encoding
        )

    def has_row_names(self, header: Row, below: list[Row], hints: Hints) -> bool:
        """R's `write.table` starts each row with its name, and leaves that out of the header."""
        firsts = [row[0] for row in below]
        if {len(row) for row in below} != {len(header) + 1} or len(set(firsts)) < len(firsts):
            return False
        if is_id_name(header[0]) or name_key(header[0]) == name_key(hints.id or ""):
            return False
        # R quotes a row's name, even if it is a number, and quotes no other number.
        sign = re.escape(self.separator)
        text = "".join(self._first_lines[self.header_line :])
        counted = re.match(r'"\d+"', text) and re.search(rf"{sign}-?\d", text)
        if counted or (layout.is_count(firsts, start=1) and len(firsts) > 2):
            return True
        # Otherwise an empty last cell is more likely a separator that ends each line.
        named = text.startswith('"') or not any(map(layout.is_number, firsts))
        return named and any(row[-1] for row in below)

    def note_long_row(self, line: int) -> None:
        raise SugarError(
            f"{self.where(line)} has more cells than the header has names. Name every column, and "
            "put quotes around a cell that holds the separator."
        )

    def note_short_row(self, line: int) -> None:
        self.remark(
            f"{self.where(line)} has fewer cells than the header has names. The last cells of "
            "such lines are taken as missing."
        )
