"""How a CSV or TSV file is laid out: its separator, its header line and its decimal mark."""

import csv
import io
import re
import statistics
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from typing import TextIO

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.source import name_key

SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2_000_000
_SEPARATORS = "\t;,|"  # a tie goes to the earlier: a comma is the likeliest to be part of a cell
_NUMBER = re.compile(r"[-+]?(\d+([.,])?\d*|([.,])\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise SugarError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    except csv.Error as error:
        raise SugarError(f"{path} has a huge cell, or a quote that is never closed.") from error


def records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def has_word_of(cells: Sequence[str], keys: Collection[str]) -> bool:
    """A number does not count: a row of data may hold it by chance."""
    return any(name_key(cell) in keys and not is_number(cell) for cell in cells)


def is_count(cells: Sequence[str]) -> bool:
    """Whether the numbers among `cells` are 0, 1, 2 and so on, as pandas names columns."""
    numbers = list(filter(is_number, cells))
    return len(numbers) > 1 and numbers == [str(number) for number in range(len(numbers))]


def sample(path: Path, expected: Collection[str]) -> tuple[str, list[list[str]]]:
    """The separator that yields the most numbers and `expected` words, and the first lines."""
    with open_text(path) as file:
        text = file.read(_SAMPLE_CHARACTERS)
    if "\0" in text:
        raise SugarError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.")
    keys = {name_key(word) for word in expected}

    def split(separator: str) -> list[list[str]]:
        try:
            return list(islice(records(io.StringIO(text, newline=""), separator), SAMPLE_LINES))
        except csv.Error:  # by the wrong separator, a wide line is one cell past csv's limit
            return []

    def merit(separator: str) -> tuple[int, int]:
        cells = [cell for row in readings[separator] for cell in row if cell]
        return sum(is_number(cell) or name_key(cell) in keys for cell in cells), len(cells)

    readings = {separator: split(separator) for separator in _SEPARATORS if separator in text}
    separator = max(readings, key=merit, default=",")
    rows = readings[separator] if readings else split(separator)
    if text.strip() and not rows:
        raise SugarError(f"{path} has a huge cell, or a quote that is never closed.")
    if not any(map(any, rows)):
        raise SugarError(f"{path} has no rows.")
    return separator, rows


def header_place(rows: list[list[str]], expected: Collection[str]) -> int:
    """The line with the most `expected` names, and then the most names, above the data."""
    keys = {name_key(name) for name in expected}
    filled = {place: sum(map(bool, row)) for place, row in enumerate(rows) if any(row)}
    usual = statistics.median_low(filled.values())
    # A title is narrower than the table, or else is followed by another line of words alone.
    first_wide = next(place for place, count in filled.items() if count >= usual)
    below = [place for place in filled if place > first_wide]

    def words_alone(place: int) -> bool:
        return not any(map(is_number, rows[place]))

    candidates = [
        *(place for place in filled if place <= first_wide),
        *takewhile(words_alone, below),
        *(place for place in below if words_alone(place) and has_word_of(rows[place], keys)),
    ]

    def merit(place: int) -> tuple[int, int]:
        cells = [cell for cell in rows[place] if cell]
        names = len(cells) if is_count(cells) else sum(not is_number(cell) for cell in cells)
        return len(keys & set(map(name_key, cells))), names

    return max(candidates, key=merit)


def decimal_mark(
    path: Path, separator: str, lines: Iterable[tuple[int, list[str]]], features: Sequence[int]
) -> str:
    """By the first number that can be read only one way. 1,234 and 1.234 can be read two."""
    usual, doubt = "," if separator == ";" else ".", None
    for line, row in lines:
        cells = [row[column] for column in features if column < len(row)]
        if not re.search("[.,]", "".join(cells)):
            continue
        for cell in cells:
            number = _NUMBER.fullmatch(cell)
            if number and (mark := number[2] or number[3]):
                if not _MAYBE_THOUSANDS.fullmatch(cell):
                    return mark
                if mark != usual and not doubt:
                    doubt = line, cell
    if doubt:
        raise SugarError(
            f"{path}, line {doubt[0]}: {doubt[1]!r} may have a decimal mark or a thousands "
            "separator. Save the file with commas between cells, decimal points and no "
            "thousands separators."
        )
    return usual
