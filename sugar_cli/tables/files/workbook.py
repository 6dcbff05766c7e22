"""Excel workbooks. A sheet is read as rows of text, just as a CSV file is."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files import layout
from sugar_cli.tables.files.arrow import duration_text
from sugar_cli.tables.files.grid import Grid
from sugar_cli.tables.files.layout import Row
from sugar_cli.tables.files.source import Block, Hints, check_unpacked, name_key, quoted

# Formats that a cell's text does not show. The first shows 0.05 as 5%, and the second 5.
PERCENTAGE, PERCENT_SIGN, DURATION = 1, 2, 3
_LAST_ROW = 2**20  # Excel's own limit
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+(\d+):[A-Z]+(\d+))"')
# In a number format, these show as text: "kg", \€ and [$€-407]. _) and [Red] show nothing.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|[_*].|\[[^]]*]')
# A formula whose result is the empty text has an empty value too, but its cell has a type.
_NO_RESULT = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        # openpyxl warns of styles and other parts that it would lose on saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (SugarError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, openpyxl raises errors of every type
        raise SugarError(
            f"{path} is damaged, has a password, or is not an xlsx workbook."
        ) from error


def open_sheet(path: Path, hints: Hints) -> "SheetSource":
    """Open the sheet that was asked for, or else the first one that has the expected columns."""
    import openpyxl

    with _reading(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked(path, sum(member.file_size for member in archive.infolist()))
        packed = io.BytesIO(path.read_bytes())  # given the path, openpyxl would keep it open
        sheets = openpyxl.load_workbook(packed, read_only=True, data_only=True).worksheets
    if hints.sheet is not None:
        for sheet in sheets:
            if name_key(sheet.title) == name_key(hints.sheet):
                return SheetSource(path, sheet, hints)
        titles = quoted([sheet.title for sheet in sheets], most=20)
        raise SugarError(f"{path} has no sheet {hints.sheet!r}. Its sheets are {titles}.")

    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if not visible:
        raise SugarError(f"{path} has no sheet of cells.")
    tables = []
    for sheet in visible:
        with suppress(SugarError):  # an empty sheet, or one of notes
            tables.append(SheetSource(path, sheet, hints))
    keys = set(map(name_key, hints.names))
    found = [layout.names_found(table.names, keys) for table in tables]
    if any(found):
        tables = [t for t, count in zip(tables, found, strict=True) if 2 * count >= max(found)]
        tables.sort(key=lambda table: -layout.names_found(table.names, keys))
    tables = [table for table in tables if len(table.usual) > 1] or tables
    chosen, *others = tables or [SheetSource(path, visible[0], hints)]
    if others:
        chosen.remark(
            f"The sheet {chosen.sheet.title!r} of {path} is read, and not "
            f"{quoted([other.sheet.title for other in others])}. Choose one with --sheet."
        )
    return chosen


class SheetSource(Grid):
    packed = True
    place = "row"

    def __init__(self, path: Path, sheet: Any, hints: Hints) -> None:
        super().__init__(f"{path}, sheet {sheet.title!r}")
        self.path, self.sheet = path, sheet
        self.units: dict[int, str] = {}  # what a column's format shows beside its numbers
        self._formats: dict[int, bytearray] = defaultdict(bytearray)  # by column, and then by row
        sheet.reset_dimensions()  # many programs state a wrong size, which would cut rows off
        self.find_header(list(islice(self.rows(), layout.SAMPLE_LINES)), hints)

    def rows(self) -> Iterator[Row]:
        rows = islice(self.sheet.iter_rows(), _LAST_ROW)
        while True:
            with _reading(self.path):
                some = list(islice(rows, layout.SAMPLE_LINES))
            if not some:
                return
            yield from (list(map(self._read, row)) for row in some)

    def _read(self, cell: Any) -> str:
        value = cell.value
        if isinstance(value, datetime.timedelta):
            self._note_format(cell, DURATION)
        elif cell.data_type == "n" and value is not None:
            with suppress(IndexError):  # some programs name a style that they do not write
                unit, is_percentage = _shown_beside(cell.number_format)
                if is_percentage or unit == "%":
                    self._note_format(cell, PERCENTAGE if is_percentage else PERCENT_SIGN)
                elif unit:
                    self.units[cell.column - 1] = unit
        return _text(value)

    def _note_format(self, cell: Any, code: int) -> None:
        codes = self._formats[cell.column - 1]
        if cell.row <= _LAST_ROW:
            codes.extend(bytes(max(0, cell.row + 1 - len(codes))))
            codes[cell.row] = code

    def formatted_as(self, code: int, column: int, rows: Integers) -> Booleans:
        """Which of these cells, which have been read, have a format such as `PERCENTAGE`."""
        codes = np.frombuffer(bytes(self._formats[column]) + b"\0", np.uint8)
        return codes.take(rows, mode="clip") == code

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        yield from super().blocks(features, others)
        self._note_false_gaps()

    def note_long_row(self, line: int) -> None:
        self.remark(f"{self.title} has cells to the right of its last name. They are left out.")

    def _note_false_gaps(self) -> None:
        """Point out cells that Excel shows filled, but that the file holds no value for."""
        merged = formula = None
        # In its read-only mode openpyxl tells of neither, so the sheet's XML is searched.
        with _reading(self.path), self.sheet._get_source() as xml:
            part = b""
            while more := xml.read(1 << 20):
                part = part[-100:] + more
                formula = formula or _NO_RESULT.search(part)
                for cells, first, last in _MERGED.findall(part):
                    if self.header_line < int(first) < int(last):
                        merged = merged or cells.decode()
        if merged:
            self.remark(
                f"{self.title} has merged cells, such as {merged}. Only the first has the value, "
                "and the others are taken as missing. Unmerge them and fill them in."
            )
        if formula:
            self.remark(
                f"{self.title} has formulas with no stored result, which are taken as missing. "
                "To store their results, open the workbook in a spreadsheet and save it."
            )

    def count_rows(self, most: int) -> int:
        """Counting would take as long as reading, so the reader counts as it goes."""
        return 0


@lru_cache(maxsize=1000)
def _shown_beside(number_format: str) -> tuple[str, bool]:
    """The unit that a number format shows, and whether it shows hundredths as a percentage."""
    positive = number_format.split(";")[0]
    codes = _FORMAT_PART.sub("", positive)
    if re.search(r"[0#],+(?![0#,])", codes):  # it shows thousands, so the unit is not the value's
        return "", False
    texts = ["".join(parts) for parts in _FORMAT_PART.findall(positive)]
    return "".join([*re.findall(r"[$€£¥]", codes), *texts]).strip(" ()+-"), "%" in codes


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # 1.234 could be taken for a thousand and more, and 1.2340 cannot.
        return text + "0" if _THREE_DECIMALS.fullmatch(text) else text
    if isinstance(value, datetime.timedelta):
        return duration_text(value.total_seconds())
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip()
