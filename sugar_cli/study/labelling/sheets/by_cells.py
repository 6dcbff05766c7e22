"""Finding a line's row by the cells that the sheet shows, where no key leads to it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.study.labelling.sheets import likeness
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.sheet import KEY, ROW, Line, Sheet
from sugar_cli.tables.files.source import quoted

# One row, or several that are copies of each other, or else the reason why there is none.
Found: TypeAlias = Integers | str


def find_without_keys(lines: Sequence[Line], sheet: Sheet, contents: Contents) -> list[Found]:
    """Lines that a person wrote, or that come from a release whose sheets counted rows from 0."""
    count = len(contents.rows)
    numbers = [row_number(line.number or "") for line in lines]
    firsts = [0, 1] if sheet.first_row is None else [sheet.first_row]
    if sheet.first_row is None and any(line.number == "0" for line in sheet.lines):
        firsts = [0]
    if lines[0].number is not None:
        fitting = [
            rows
            for rows in ([number - first for number in numbers] for first in firsts)
            if all(0 <= row < count for row in rows)
            and not any(map(contents.differences, map(_cells, lines), rows, [True] * len(rows)))
        ]
        has_cells = any(map(_cells, lines))
        if len(firsts) > 1 and not has_cells:
            raise SugarError(
                f"{sheet.source.title} has no column {KEY} and none of the table's cells, so it is "
                f"not clear whether its column {ROW} counts from 1, as sheets do now, or from 0, "
                f"as they once did. Rename that column '{ROW} from 1' or '{ROW} from 0'."
            )
        if len(fitting) == 1:
            return [np.array([row]) for row in fitting[0]]
        if not has_cells:
            rows = [number - firsts[0] for number in numbers]
            return [
                np.array([row]) if 0 <= row < count else f"there is no row {line.number!r:.60}"
                for line, row in zip(lines, rows, strict=True)
            ]
    elif not lines[0].cells:
        raise SugarError(
            f"{sheet.source.title} has no column {quoted([KEY, contents.table.columns.id or ROW])} "
            "or other column of the table, so nothing says which rows its labels are for."
        )
    by_id = _rows_by_id(lines, contents)
    return [
        np.array([row])
        if row is not None and not contents.differences(_cells(line), row, rounded=True)
        else find_by_cells(line, contents, number - firsts[0] if row is None else row)
        for line, number, row in zip(lines, numbers, by_id, strict=True)
    ]


def _cells(line: Line) -> dict[str, str]:
    """A line that was added by hand may give its id and no more."""
    filled = {name: cell for name, cell in line.cells.items() if cell}
    return line.cells if len(filled) > 1 or len(line.cells) == 1 else filled


def row_number(cell: str) -> int:
    """−1 if there is none, or if it could be either of two, as `1,000` could."""
    _, first, second, *_ = likeness.reading(cell)
    values = {value for value in (first, second) if value.is_integer()}
    return int(values.pop()) if len(values) == 1 else -1


def _rows_by_id(lines: Sequence[Line], contents: Contents) -> list[int | None]:
    """The only row that has each line's id, letter for letter."""
    name = contents.table.columns.id or ""
    ids = [line.cells.get(name, "") for line in lines]
    if not any(ids) or _are_cut(ids):
        return [None] * len(lines)
    rows: dict[str, int | None] = {}
    for row, cell in enumerate(contents.columns[name].cells(contents.rows)):
        rows[cell] = None if cell in rows or not cell else row
    return [rows.get(cell) for cell in ids]


def _are_cut(ids: Sequence[str]) -> bool:
    """An id that a spreadsheet cut to 15 digits may be another row's id."""
    longest = max(map(len, ids))
    return all(likeness.may_be_cut(cell) for cell in ids if len(cell) == longest)


def _preferring_exact(cells: Mapping[str, str], rows: Integers, contents: Contents) -> Integers:
    for name, cell in cells.items():
        if len(rows) > 1 and not likeness.may_be_cut(cell):
            exact = rows[contents.columns[name].is_exactly(cell, rows)]
            rows = exact if len(exact) else rows
    return rows


def _why_not(ids: dict[str, str], cells: dict[str, str], row: int, contents: Contents) -> str:
    """If the row with that id, or at that position, differs in a few cells, it names them."""
    named = _preferring_exact(ids, contents.rows_like(ids, contents.rows), contents)
    row = named[0] if len(named) == 1 else row
    changed = contents.differences(cells, row) if 0 <= row < len(contents.rows) else []
    if 0 < len(changed) <= len(cells) / 2:
        return f"its row has gone, or has changed in {quoted(changed)}"
    return "its row has changed or gone"


def find_by_cells(line: Line, contents: Contents, former_row: int) -> Found:
    """The row that has all of the line's cells. Its id may have been given to another row."""
    cells = _cells(line)
    ids = {name: cell for name, cell in cells.items() if name in contents.naming}
    dropped = {name: cell for name, cell in cells.items() if name in contents.dropped}
    content = {name: cell for name, cell in cells.items() if name not in ids | dropped}
    needed = content or ids or dropped
    if not needed:
        return "it has no key and no cells"
    rows = contents.rows_like(needed, contents.rows)
    if not len(rows) and content:
        return _why_not(ids, content, former_row, contents)
    if not len(rows):
        name, cell = next(iter(needed.items()))
        return f"there is no {name} {in_quotes(cell)}"
    if len(named := contents.rows_like(ids, rows)):
        rows = named
    elif len(rows) > 1 or not len(contents.rows_like(ids, contents.rows)):
        return "its id has changed or gone, though some row has its other cells"
    rows = _preferring_exact(content | dropped | ids, rows, contents)
    differing = contents.columns if ids else contents.content
    if len(rows) > 1 and len(set(contents.row_prints(differing)[rows].tolist())) > 1:
        return f"its cells fit {len(rows):,} different rows, such as row {rows[0] + 1}"
    return rows
