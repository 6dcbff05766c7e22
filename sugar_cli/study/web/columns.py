"""How each column of the table was read."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.tables.reader import Table
from sugar_cli.tables.values import Column

_KINDS = {
    "number": "Numbers",
    "boolean": "Yes or no",
    "date": "Dates or times",
    "category": "Categories",
    "text": "Free text",
    "picture": "Pictures",
}
_EXAMPLES = 3
_DAY = 86_400


@dataclass(frozen=True)
class ColumnReading:
    """`examples` are a category's most common values, or a text's first. `values` leads to them."""

    name: str
    kind: str
    missing: int = 0
    values: str = ""
    examples: tuple[str, ...] = ()


def column_readings(table: Table) -> list[ColumnReading]:
    """The columns that are no features come first, as they are the ones that may surprise."""
    x, uses = table.x, {"The class": table.columns.label, "The row's name": table.columns.id}
    readings = [ColumnReading(name, use) for use, name in uses.items() if name is not None]
    readings += [
        ColumnReading(column.name, "Left out", values=column.reason[:1].upper() + column.reason[1:])
        for column in table.left_out
    ]
    numbers = dict(zip(x.number_columns, x.numbers.T, strict=True))
    words, gaps = dict(zip(x.word_columns, x.words.T, strict=True)), x.gap_counts()
    for column in x.columns:
        values = ""
        examples: tuple[str, ...] = ()
        if column.kind == "category":
            values, examples = _categories(words[column].tolist())
        elif column.kind == "text":
            values, examples = "Such as", tuple(islice(filter(None, words[column]), 1))
        elif column in numbers:
            values = _range(column, numbers[column])
        missing = gaps.get(column.name, 0)
        readings.append(ColumnReading(column.name, _KINDS[column.kind], missing, values, examples))
    return readings


def _categories(cells: list[str]) -> tuple[str, tuple[str, ...]]:
    counts = Counter(filter(None, cells))
    common = tuple(value for value, _ in counts.most_common(_EXAMPLES))
    return (f"{len(counts):,} values, such as" if len(counts) > _EXAMPLES else ""), common


def _range(column: Column, cells: Floats) -> str:
    known = cells[~np.isnan(cells)]
    if not len(known):
        return ""
    if column.kind == "boolean":
        return f"{known.sum():,.0f} yes and {len(known) - known.sum():,.0f} no"
    ends = float(known.min()), float(known.max())
    if column.kind == "number":
        low, high = (f"{end:,.0f}" if 1e4 <= abs(end) < 1e15 else f"{end:.5g}" for end in ends)
        span = f"Always {low}" if ends[0] == ends[1] else f"{low} to {high}"
        return span + (f", in {column.unit}" if column.unit else "")
    stamps = [str(np.datetime64(round(end), "s")).split("T") for end in ends]
    times_alone = ends[0] >= 0 and ends[1] < _DAY
    order = {None: "", True: ", written day first", False: ", written month first"}
    return " to ".join(stamp[times_alone] for stamp in stamps) + order[column.day_first]
