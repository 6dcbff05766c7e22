"""A user's judgements that two rows are similar, or dissimilar."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files import layout
from sugar_cli.tables.labels import UNLABELLED

if TYPE_CHECKING:
    from sugar_cli.tables.reader import Table

MAX_PAIRS = 2_000_000
_SIMILAR = dict.fromkeys(["similar", "1", "yes", "true"], True) | dict.fromkeys(
    ["dissimilar", "0", "-1", "no", "false"], False
)


@dataclass(frozen=True)
class Pairs:
    """The two rows `rows[i]`, numbered from 0, are alike where `similar[i]`."""

    rows: Integers = field(default_factory=lambda: np.empty((0, 2), np.int64))
    similar: Booleans = field(default_factory=lambda: np.empty(0, bool))

    def __len__(self) -> int:
        return len(self.similar)

    def take(self, chosen: Booleans | Integers) -> "Pairs":
        return Pairs(self.rows[chosen], self.similar[chosen])


def checked(pairs: Pairs, labels: Integers, name: Callable[[int], str], prefix: str = "") -> Pairs:
    """Each pair once, if none is contradicted. `name` says where a pair was given."""

    def refuse(wrong: Booleans, cause: Callable[[int], str]) -> None:
        if wrong.any():
            index = int(wrong.argmax())
            raise SugarError(f"{prefix}{name(index)}: {cause(index)}.")

    def mark(index: int) -> str:
        return "similar" if pairs.similar[index] else "dissimilar"

    rows = np.sort(pairs.rows, axis=1)
    refuse(rows[:, 0] == rows[:, 1], lambda _: "a row is paired with itself")
    _, firsts, groups = np.unique(rows @ [len(labels), 1], return_index=True, return_inverse=True)
    first = firsts[groups]
    refuse(
        pairs.similar != pairs.similar[first],
        lambda i: f"the rows are {mark(i)}, which contradicts {name(first[i])}",
    )
    ends = labels[rows]
    refuse(
        (ends != UNLABELLED).all(axis=1) & ((ends[:, 0] == ends[:, 1]) != pairs.similar),
        lambda i: f"the rows are {mark(i)}, which contradicts their labels",
    )
    return Pairs(rows, pairs.similar).take(firsts)


def read_pairs(
    path: Path,
    table: "Table",
    labels: Integers,
    warn: Callable[[str], None],
    encoding: str | None = None,
) -> Pairs:
    """Lines of two rows and a mark, below an optional header. `encoding` is the table's."""
    row_of, known = _row_finder(table)
    rows: list[list[int | None]] = []
    similar, lines, header = [], [], None
    for line, (*ends, mark) in _lines(path, encoding, warn):
        found, place = [row_of(end) for end in ends], f"{path}, line {line}"
        if not rows and not mark and None in found:
            continue  # a title
        if not (rows or header) and found == [None, None] and not any(map(layout.is_number, ends)):
            header = line, mark
            continue
        for end, row in zip(ends, found, strict=True):
            if row is None:
                raise SugarError(f"{place}: {in_quotes(end)} is not a row. {known}")
        if mark.casefold() not in _SIMILAR:
            raise SugarError(
                f"{place}: the third cell must be similar or dissimilar, not {in_quotes(mark)}."
            )
        rows.append(found)
        similar.append(_SIMILAR[mark.casefold()])
        lines.append(line)
    if not rows:
        raise SugarError(
            f"{path} has no pairs. Each line needs two rows, then similar or dissimilar. {known}"
        )
    if header and header[1].casefold() in _SIMILAR and "id" in table.texts:
        warn(f"{path}, line {header[0]} names no row of the table, so it is taken as a header.")
    pairs = Pairs(np.array(rows, np.int64), np.array(similar))
    return checked(pairs, labels, lambda index: f"line {lines[index]}", f"{path}, ")


def _lines(
    path: Path, encoding: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[int, list[str]]]:
    """The two rows and the mark of each line that is not blank."""
    from sugar_cli.tables.files import lines, text  # late, or every worker loads Arrow and pandas

    if not path.is_file():
        raise SugarError(f"{path} is not a regular file.")
    encoding = lines.encoding_of(path, lines.unless_utf8(path, encoding), warn)
    most = MAX_PAIRS + 1  # one may be a header
    if lines.count_lines(path, 0, " \r\n", most, encoding) > most:
        raise SugarError(f"{path} is past the limit of {MAX_PAIRS:,} pairs.")
    separator, sample = text.separated(text.first_lines(path, encoding), _SIMILAR)
    if not any(map(any, sample)):
        raise SugarError(f"{path} has no rows.")
    start = min(next(i for i, cell in enumerate(row) if cell) for row in sample if any(row))
    width = max(start + 3, *map(len, sample))
    order = [start, start + 1, start + 2]
    firsts = ["".join(row[start : start + 1]).casefold() for row in sample if any(row)]
    if 2 * sum(cell.endswith("similar") for cell in firsts) > len(firsts):
        order.append(order.pop(0))  # the mark comes first
    rows = text.records(path, lines.text_lines(path, encoding), separator, width)
    for line, row in enumerate(rows, 1):
        cells = [row[column].strip() if column < len(row) else "" for column in order]
        if any(cells):
            yield line, cells


def _row_finder(table: "Table") -> tuple[Callable[[str], int | None], str]:
    """From a cell to the row that it names, and a sentence on how rows are named."""
    count = len(table.x)
    if "id" not in table.texts:

        def numbered(cell: str) -> int | None:
            number = int(cell) if cell.isdecimal() and len(cell) < 20 else 0
            return number - 1 if 1 <= number <= count else None

        return numbered, f"With no --id, rows are numbers from 1 to {count}."
    rows: dict[str, int] = {}
    for row, name in enumerate(table.texts["id"]):
        if name and rows.setdefault(name, row) != row:
            raise SugarError(
                f"{table.where(row)} has the id {in_quotes(name)}, as does {table.source.place} "
                f"{table.places[rows[name]]}. Pairs need each row to have its own."
            )
    return rows.get, f"Rows are values of the column {table.columns.id!r} in {table.source.title}."
