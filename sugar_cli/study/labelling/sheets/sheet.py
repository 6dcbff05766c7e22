"""A sheet as a file: its columns, writing them, and reading its lines back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import guard, unguard
from sugar_cli.study.labelling.sheets import fingerprints, keys, log
from sugar_cli.study.labelling.sheets.contents import Contents, sheet_names
from sugar_cli.study.labelling.sheets.keys import Draw, Key
from sugar_cli.study.labelling.sheets.likeness import as_shown
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.formats import open_source
from sugar_cli.tables.files.lines import unless_utf8
from sugar_cli.tables.files.source import Cells, Hints, Source, name_key, quoted
from sugar_cli.tables.files.text import TextSource

ROW, LABEL, KEY = "row", "label", "sheet_key"  # the first two stand in for what a table lacks
NOTES = "label_probability", "likelier", "likelier_probability"  # on a sheet of labels to recheck
MAX_LINES = 100_000
_ROW_NUMBERS = {ROW: None, f"{ROW} from 0": 0, f"{ROW} from 1": 1}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?|")


def new_sheet(
    contents: Contents,
    rows: Integers,
    draws: Sequence[Draw],
    labels: Sequence[str] | None = None,
    notes: Mapping[str, Sequence[str]] | None = None,
    typed: bool = False,
) -> pa.RecordBatch:
    """The lines for some rows. If `typed`, numbers are numbers and not text as the file has it."""
    uses, notes = contents.table.columns, notes or {}
    labels = labels or [""] * len(rows)
    own = [uses.id or ROW, uses.label or LABEL, *notes, KEY]
    if len(set(map(name_key, own))) < len(own):
        raise SugarError(f"The sheet's columns would be {', '.join(own)}. Rename the repeated one.")
    cells = {name: list(map(as_shown, c.cells(rows))) for name, c in contents.columns.items()}
    first = cells.pop(uses.id) if uses.id else [str(row + 1) for row in rows]
    shown = sheet_names(cells, own)
    names = [*own[:-1], *shown.values()]
    columns = [first, labels, *notes.values(), *cells.values()]

    content = contents.row_prints(contents.content)
    row_names = np.zeros(len(rows), np.uint64)
    if contents.naming:
        row_names = fingerprints.of_strings(contents.columns[contents.naming[0]].cells(rows))
    covered = fingerprints.of_names(contents.content)
    prints = keys.cut(row_names, "name").tolist(), keys.label_prints(labels)
    lines = zip(draws, rows.tolist(), *prints, keys.line_prints(names, columns), strict=True)
    row_keys = [
        str(Key(draw, row, int((content == content[row]).sum()), covered, int(content[row]), *rest))
        for draw, row, *rest in lines
    ]

    numbers = {shown.get(column.name) for column in uses.features if column.kind == "number"}
    numbers |= {NOTES[0], NOTES[2]} & set(notes) | (set() if uses.id else {ROW})
    arrays = [cells_array(c, typed and n in numbers) for n, c in zip(names, columns, strict=True)]
    arrays.insert(len(own) - 1, cells_array(row_keys, False))
    return pa.record_batch(arrays, [*own, *shown.values()])


def cells_array(cells: Sequence[str], numeric: bool) -> Cells:
    """Numbers if `numeric` and all are written plainly, and otherwise text."""
    if not (numeric and all(map(_PLAIN_NUMBER.fullmatch, cells))):
        return pa.array(cells, pa.large_string())
    whole = all(cell.lstrip("-").isdecimal() for cell in cells if cell)
    text = pa.array([cell or None for cell in cells], pa.large_string())
    return text.cast(pa.int64() if whole else pa.float64())


@dataclass(frozen=True)
class Line:
    """`number` is its cell in the column `row`. `cells` go by the names of the table's columns.

    Only the line of a log has an `action` and a `step`.
    """

    place: int
    label: str
    key: Key | None
    number: str | None
    cells: dict[str, str]
    action: log.Action | None = None
    step: str = ""

    @property
    def needs_row(self) -> bool:
        if self.action and self.action.verb != "label":
            return self.action.has_row
        return bool(self.label)


@dataclass(frozen=True)
class Sheet:
    """`names` are the columns that are not the sheet's own, whether or not the table has them.

    `first_row` is the number of the table's first row, if the sheet's keys or header tell it.
    """

    source: Source
    names: list[str]
    lines: list[Line]
    first_row: int | None
    is_log: bool = False


def read_sheet(given: Path | Source, contents: Contents, encoding: str | None = None) -> Sheet:
    """`encoding` is that of the table. A spreadsheet may have saved the sheet in it too."""
    uses = contents.table.columns
    label, expected = uses.label or LABEL, [uses.id or ROW, uses.label or LABEL, KEY]
    if isinstance(source := given, Path):
        names = *expected, *map(guard, expected)
        source = log.open_log(source) or open_source(
            source, Hints(names, expected[0], None, unless_utf8(source, encoding))
        )
    places: dict[str, int] = {}
    for place, name in enumerate(source.names):
        if name and places.setdefault(name_key(unguard(name)), place) != place:
            raise SugarError(f"{source.title} has two columns {quoted([name])}. Rename one.")
    if name_key(label) not in places:
        raise SugarError(
            f"{source.title} has no column {quoted([label])}. Its columns are "
            f"{quoted([name for name in source.names if name], most=20)}. Give --label as it was "
            "given to `sugar suggest`."
        )
    all_cells, lines = _cells(source, list(places.values()))
    columns = dict(zip(places, all_cells, strict=True))

    blank = [""] * len(lines)
    labels, key_cells = columns.pop(name_key(label)), columns.pop(KEY, blank)
    known = {name_key(name): name for name in contents.columns}
    is_log = (f"{log.ACTION} (table)" if log.ACTION in known else log.ACTION) in columns
    steps, actions, _ = (columns.pop(name, blank) if is_log else blank for name in log.COLUMNS)
    # A sheet that has ids has no numbers, so there the table's own column `row` keeps its name.
    cells_of_table = known.keys() if uses.id and f"{ROW} (table)" not in columns else set()
    others = {name_key(uses.id or ""), *cells_of_table}
    numbering = next((name for name in _ROW_NUMBERS if name in columns.keys() - others), None)
    first_row = 1 if any(key_cells) else _ROW_NUMBERS[numbering or ROW]
    numbers = columns.pop(numbering) if numbering else [None] * len(lines)
    if all(note in columns for note in NOTES):
        columns = {name: cells for name, cells in columns.items() if name not in NOTES}
    named = {}
    for name, cells in columns.items():
        bare = name if name in known else name.removesuffix(" (table)")
        named[known.get(bare, bare)] = cells
    shared = {name: named[name] for name in contents.columns if name in named}
    found = [
        Line(
            place,
            labels[i],
            keys.parse_key(key, source.where(place)) if key and (labels[i] or is_log) else None,
            numbers[i],
            {name: cells[i] for name, cells in shared.items()},
            log.parse_action(actions[i], source.where(place)) if is_log else None,
            steps[i],
        )
        for i, (place, key) in enumerate(zip(lines, key_cells, strict=True))
    ]
    return Sheet(source, list(named), found, first_row, is_log)


def is_untouched(source: Source) -> bool:
    """Whether each line is as `new_sheet` made it, so that nobody's work is on it.

    Every line of a log is someone's work, even one that skips a row or confirms its label.
    """
    if KEY not in source.names or log.ACTION in source.names:
        return False
    columns = dict(zip(source.names, _cells(source, source.usual)[0], strict=True))
    written = [keys.parse_key(cell, source.title).line for cell in columns.pop(KEY)]
    names = list(map(unguard, columns)) if isinstance(source, TextSource) else list(columns)
    return written == keys.line_prints(names, list(columns.values()))


def _cells(source: Source, places: Sequence[int]) -> tuple[list[list[str]], list[int]]:
    """The columns as text, and the place of each line."""
    columns: list[list[str]] = [[] for _ in places]
    lines: list[int] = []
    for block in source.blocks(places[:1], places[1:]):
        lines += block.places.tolist()
        if len(lines) > MAX_LINES:
            raise SugarError(f"{source.title} is past the limit of {MAX_LINES:,} answers.")
        for column, place in zip(columns, places, strict=True):
            cells = as_text(block.cells[place]).to_pylist()
            column += map(unguard, cells) if isinstance(source, TextSource) else cells
    return columns, lines
