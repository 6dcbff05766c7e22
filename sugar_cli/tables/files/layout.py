"""Finding the table among the lines of a CSV file or a sheet: its header, and what follows it."""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import TypeAlias

from sugar_cli.tables.files.source import name_key

Row: TypeAlias = list[str]
Line: TypeAlias = tuple[int, Row]  # a row with its line number

SAMPLE_LINES = 200
_NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d++)([eE][-+]?\d+)?")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal):?")
_AMOUNT = re.compile(r"[^\w]*\d[\d\W]*([eE][-+]?\d+)?|-*")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def names_found(cells: Sequence[str], keys: Collection[str]) -> int:
    """How many of `keys` are among `cells`. A number does not count: data may hold it by chance."""
    return len({name_key(cell) for cell in cells if not is_number(cell)}.intersection(keys))


def is_count(cells: Sequence[str], start: int = 0) -> bool:
    """Whether the numbers among `cells` are 0, 1, 2 and so on, as pandas names columns."""
    numbers = list(filter(is_number, cells))
    return len(numbers) > 1 and numbers == [str(start + n) for n in range(len(numbers))]


def header_place(rows: list[Row], expected: Collection[str]) -> int:
    """The row with the most `expected` names, and then the most names, above the data."""
    keys = {name_key(name) for name in expected}
    filled = {place: sum(map(bool, row)) for place, row in enumerate(rows) if any(row)}
    usual = statistics.median_low(filled.values())
    # A title is narrower than the table, or else is followed by another line of words alone.
    first_wide = next(place for place, count in filled.items() if count >= usual)
    below = [place for place in filled if place > first_wide]

    # Unlike a category, a column's name does not come again in its column.
    seen = Counter(cell for row in set(map(tuple, rows[first_wide:])) for cell in enumerate(row))

    def name_count(place: int) -> int:
        cells = enumerate(rows[place])
        return sum(seen[i, cell] < 2 and not is_number(cell) for i, cell in cells if cell)

    def could_be_names(place: int) -> bool:
        return name_count(place) == filled[place]

    candidates = [
        *(place for place in filled if place <= first_wide),
        *takewhile(could_be_names, below),
        *(p for p in below if keys & set(map(name_key, rows[p])) and could_be_names(p)),
    ]

    def merit(place: int) -> tuple[int, int]:
        cells = [cell for cell in rows[place] if cell]
        names = len(cells) if is_count(cells) else name_count(place)
        return len(keys & set(map(name_key, cells))), names

    return max(candidates, key=merit)


def footer_start(lines: Sequence[Line], first_column: int) -> int:
    """Where the totals and notes below a table begin among its last `lines`, or else their count.

    A row of totals has a word such as "Total" that its column has nowhere else, and then only
    numbers. A note is a few words in the first column alone, set off by a blank line or a total.
    """

    def filled(place: int) -> list[tuple[int, str]]:
        return [(i, cell.strip()) for i, cell in enumerate(lines[place][1]) if cell.strip()]

    def is_total(place: int) -> bool:
        words = [(i, name_key(cell)) for i, cell in filled(place) if not _AMOUNT.fullmatch(cell)]
        if len(words) != 1 or not _TOTAL.fullmatch(words[0][1]):
            return False
        column, word = words[0]
        above = {name_key("".join(row[column : column + 1])) for _, row in lines[:place]}
        # In a later column it may be a rare category, unless the cells before it are empty.
        return column == filled(place)[0][0] and word not in above

    def is_note(place: int) -> bool:
        (column, text), *others = filled(place)
        return column == first_column and not others and " " in text

    start = place = len(lines)
    while (place := place - 1) > 1:
        if is_total(place):
            start = place
        elif not is_note(place) or is_note(0):
            break
        elif lines[place][0] > lines[place - 1][0] + 1:
            start = place
    return start
