"""The sheet on which a person labels some rows of a table: its cells, and reading it back."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import unguard
from sugar_cli.tables.cells import numbers
from sugar_cli.tables.columns import find, require
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.formats import open_source
from sugar_cli.tables.files.source import Hints, Source, name_key
from sugar_cli.tables.labels import spelling
from sugar_cli.tables.reader import Table

ROW, LABEL = "row", "label"  # the sheet's names for an id and a label that the table lacks
MAX_ANSWERS = 100_000
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'\s]\d{3})+")
_HEAD_BYTES = 4096


def key_name(table: Table) -> str:
    """The sheet's column that names the rows."""
    return table.columns.id or ROW


def row_keys(table: Table) -> list[str]:
    """Each row's id, or else its number from 0."""
    if "id" not in table.texts:
        return list(map(str, range(len(table.x))))
    rows: dict[str, int] = {}
    for row, name in enumerate(table.texts["id"]):
        if not name or rows.setdefault(name, row) != row:
            cause = f"repeats the id {name!r:.60}" if name else "has no id"
            raise SugarError(
                f"{table.where(row)} {cause}. Answers need each row to have its own. Without "
                "--id, rows are named by their numbers."
            )
    return table.texts["id"]


def shown_columns(table: Table, own: Sequence[str]) -> dict[str, int]:
    """The table's other columns, by their names on a sheet whose `own` columns come first."""
    source, taken, shown = table.source, set(map(name_key, own)), {}
    used = find(source, [table.columns.label, table.columns.id])
    for place in (place for place in source.usual if place not in used):
        name = source.names[place] or f"column {place + 1}"
        while name_key(name) in taken:
            name += " (table)"
        taken.add(name_key(name))
        shown[name] = place
    return shown


def cells_of(source: Source, places: Sequence[int], rows: Integers) -> list[list[str]]:
    """The cells of some rows, as the file has them."""
    found: dict[int, list[str]] = {}
    start = 0
    for block in source.blocks(places):
        inside = rows[(rows >= start) & (rows < start + len(block.places))]
        columns = [as_text(block.cells[place].take(inside - start)).to_pylist() for place in places]
        found |= {row: [cells[i] for cells in columns] for i, row in enumerate(inside.tolist())}
        start += len(block.places)
    return [found[row] for row in rows.tolist()]


def with_answers(
    table: Table, labels: list[str], paths: Sequence[Path], warn: Callable[[str], None]
) -> list[str]:
    """The label cells, with each answer in its row's place. A later sheet overrules an earlier."""
    labels, row_of = list(labels), _row_finder(table)
    for path in paths:
        spellings = _by_key(list(set(labels)), _loosely)
        answers = _read(path, table, row_of)
        if not answers:
            warn(f"{path} has no answers: its column {table.columns.label!r} is empty.")
        for row, answer in answers.items():
            # A spreadsheet may capitalise a word, or write 1.0 or 01 as 1.
            alike = spellings.setdefault(_loosely(answer), [answer])
            labels[row] = alike[0] if len(alike) == 1 else answer
    return labels


def holds_other_labels(path: Path, table: Table, labels: Sequence[str]) -> bool:
    """Whether the file is a sheet with an answer that is not among `labels`."""
    names, row_of = (key_name(table), table.columns.label or LABEL), _row_finder(table)
    try:
        sheet = open_source(path, Hints(names, names[0]))
        if None in (places := find(sheet, names)):
            return False
        lines = [cells for _, cells in _lines(sheet, cast(list[int], places))]
    except SugarError:  # a sheet that can no longer be read has been worked on
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"")
        return all(name.encode() in head for name in names)
    return any(
        (row := row_of(name)) is None or _loosely(answer) != _loosely(labels[row])
        for name, answer in lines
        if answer
    )


def _read(path: Path, table: Table, row_of: Callable[[str], int | None]) -> dict[int, str]:
    key, label = key_name(table), table.columns.label or LABEL
    sheet = open_source(path, Hints((key, label), key))
    if sheet.count_rows(MAX_ANSWERS) > MAX_ANSWERS:
        raise SugarError(f"{path} is past the limit of {MAX_ANSWERS:,} answers.")
    answers: dict[int, tuple[str, int]] = {}
    for line, (name, answer) in _lines(sheet, require(sheet, [key, label])):
        if not answer:
            continue
        if (row := row_of(name)) is None:
            raise SugarError(
                f"{sheet.where(line)}: {table.source.title} has no {key} {name!r:.60}. If a "
                "spreadsheet has reformatted it, write it as the table has it."
            )
        earlier, earlier_line = answers.setdefault(row, (answer, line))
        if spelling(earlier) != spelling(answer):
            raise SugarError(
                f"{sheet.where(line)} labels the same row as {sheet.place} {earlier_line}, but as "
                f"{answer!r:.60} and not {earlier!r:.60}."
            )
    if answers and not table.columns.id:
        _require_same_rows(sheet, table, {line: row for row, (_, line) in answers.items()})
    return {row: answer for row, (answer, _) in answers.items()}


def _lines(sheet: Source, places: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
    for block in sheet.blocks(places):
        columns = [map(unguard, as_text(block.cells[place]).to_pylist()) for place in places]
        yield from zip(block.places.tolist(), map(list, zip(*columns, strict=True)), strict=True)


def _row_finder(table: Table) -> Callable[[str], int | None]:
    """A spreadsheet may save 007 as 7, or 1200 as 1,200. That is accepted if it fits one row."""
    rows = {name: row for row, name in enumerate(row_keys(table))}
    alike = _by_key(list(rows), _loosely)

    def row_of(name: str) -> int | None:
        if name in rows:
            return rows[name]
        keys = {_loosely(name), *([re.sub(r"\D", "", name)] if _THOUSANDS.fullmatch(name) else [])}
        names = [each for key in keys for each in alike.get(key, [])]
        return rows[names[0]] if len(names) == 1 else None

    return row_of


def _loosely(name: str) -> str:
    """What is left of a name once its letter case, its leading zeros and any .0 are ignored."""
    return re.sub(r"^0+(?=\d)", "", spelling(name))


def _by_key(names: Sequence[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _require_same_rows(sheet: Source, table: Table, rows_by_line: dict[int, int]) -> None:
    """Row numbers would point to other rows if the table was sorted or cut since.

    A spreadsheet reformats what it saves, so only numbers and categories are compared, and some
    may differ.
    """
    names = [c.name for c in table.x.columns if c.kind in ("number", "category") and not c.unit]
    names = [name for name in names if name_key(name) != ROW]
    pairs = zip(find(sheet, names), find(table.source, names), strict=True)
    if not (shared := {a: b for a, b in pairs if a is not None and b is not None}):
        return
    lines = [(line, cells) for line, cells in _lines(sheet, list(shared)) if line in rows_by_line]
    rows = np.array([rows_by_line[line] for line, _ in lines])
    originals = cells_of(table.source, list(shared.values()), rows)
    ours, theirs = zip(*(cells for _, cells in lines), strict=True), zip(*originals, strict=True)
    compared, differing = np.sum(list(map(_differences, ours, theirs)), axis=0)
    for (line, _), row, count, most in zip(lines, rows, differing, compared, strict=True):
        if count > max(most > 2, most / 4):
            raise SugarError(
                f"{sheet.where(line)} is not row {row} of {table.source.title}: their cells "
                "differ. If rows were moved, added or removed after `sugar suggest` ran, use the "
                "table as it was. With --id, their order does not matter."
            )


def _differences(ours: Sequence[str], theirs: Sequence[str]) -> tuple[Booleans, Booleans]:
    """Which of a column's cells on the sheet can be compared with the table's, and which differ."""
    first, second = _readings(ours), _readings(theirs)
    close = np.isclose(first[:, None], second, rtol=0.01, atol=0.005).any(axis=(0, 1))
    filled = np.array([bool(a and b) for a, b in zip(ours, theirs, strict=True)])
    alike = np.array([name_key(a) == name_key(b) for a, b in zip(ours, theirs, strict=True)])
    # A number that is now shown as a percentage or a price says nothing either way.
    comparable = filled & (np.isnan(second).all(axis=0) | ~np.isnan(first).all(axis=0))
    return comparable, comparable & ~close & ~alike


def _readings(cells: Sequence[str]) -> Floats:
    """The cells as numbers, by a decimal point and by a decimal comma. NaN stands for no number."""
    text = numbers.bare(pa.array(cells, pa.string()), "")
    return np.array([numbers.parsed(text, mark) for mark in ".,"])
