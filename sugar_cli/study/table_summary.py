"""The few lines in which `sugar fit` says how it read a table."""

import re
from collections.abc import Iterator

from sugar_cli.core.wording import in_quotes
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.scaling import ScalingName
from sugar_cli.tables.files.source import listed
from sugar_cli.tables.reader import Table
from sugar_cli.tables.values import Column, Kind

_LINE = 100
_HEADINGS: dict[Kind, str] = {
    "number": "Numbers",
    "boolean": "Booleans",
    "category": "Categories",
    "date": "Dates",
    "text": "Free text",
}
_SCALINGS = {
    "standard": "numbers to mean 0 and standard deviation 1",
    "range": "numbers to the range from 0 to 1",
    "none": "none",
}


def describe(table: Table, encoding: Encoding, scaling: ScalingName) -> list[str]:
    lines = []
    for heading, text in _parts(table, encoding, scaling):
        lines.append(f"  {heading + ':':<11}")
        for item in re.split(r"(?<=,) (?=['\"\d])", text):  # a line breaks only between columns
            if len(lines[-1]) + len(item) >= _LINE and lines[-1].endswith(","):
                lines.append(" " * 13)
            lines[-1] += f" {item}"
    return lines


def _parts(table: Table, encoding: Encoding, scaling: ScalingName) -> Iterator[tuple[str, str]]:
    x = table.x
    sizes = {
        column: len(set(cells.tolist()) - {""})
        for column, cells in zip(x.word_columns, x.words.T, strict=True)
        if column.kind == "category"
    }
    for kind, heading in _HEADINGS.items():
        if columns := [column for column in x.columns if column.kind == kind]:
            yield heading, listed([_named(column, sizes.get(column)) for column in columns], 12)
    if gaps := x.gap_counts():
        yield "Missing", listed([f"{count:,} in {in_quotes(name)}" for name, count in gaps.items()])
    if table.left_out:
        reasons = [f"{in_quotes(column.name)} ({column.reason})" for column in table.left_out]
        yield "Left out", listed(reasons, most=20)
    if text := _scaling(encoding, scaling):
        yield "Scaling", text


def _named(column: Column, categories: int | None) -> str:
    note = f"in {column.unit}" if column.unit else ""
    if column.duration and column.kind == "number":
        note = "durations"
    if categories is not None:
        note = f"{categories:,} value{'' if categories == 1 else 's'}"
    if column.day_first is not None:
        note = "day first" if column.day_first else "month first"
    return in_quotes(column.name) + (f" ({note})" if note else "")


def _scaling(encoding: Encoding, name: ScalingName) -> str:
    numbers = next((reader for reader in encoding.readers if type(reader) is Numbers), None)
    if not numbers:
        return ""
    if name != "auto":
        return _SCALINGS[name]
    robust = numbers.scaling.robust
    by_median = "by median and interquartile range"
    if robust is None:
        return "numbers to the range from 0 to 1, as they look like flags or pixels"
    if robust.all():
        return f"numbers {by_median}"
    return f"numbers {by_median}; flags and pixels to the range from 0 to 1"
