"""Warnings of rows and columns that may not have been meant as data. They are still used."""

from collections.abc import Iterator

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.tables.files.source import listed, quoted
from sugar_cli.tables.reader import Table
from sugar_cli.tables.values import sorted_columns

_FEWEST_ROWS = 6
_ROWS_FOR_A_RANGE = 20
_ROUNDING = 0.002
_FAR = 10  # times the range of all other values


def doubts_about_rows(table: Table) -> list[str]:
    return [*(column.doubt for column in table.left_out if column.doubt), *_odd_numbers(table)]


def _odd_numbers(table: Table) -> list[str]:
    columns = table.x.number_columns
    places = [place for place, column in enumerate(columns) if column.kind == "number"]
    if len(table.x) < _FEWEST_ROWS or not places:
        return []
    x = table.x.numbers if len(places) == len(columns) else table.x.numbers[:, places]
    names = [columns[place].name for place in places]
    odd_rows = list(_summaries(table, x)) or _wild_values(table, x, names)
    return [*odd_rows, *_counters(table, x, names)]


def _summaries(table: Table, x: Floats) -> Iterator[str]:
    """A first or last row that sums up the others."""
    for row, others, side in (-1, x[:-1], "above"), (0, x[1:], "below"):
        counts = np.maximum(1, len(others) - np.isnan(others).sum(axis=0))
        filled, sums = ~np.isnan(x[row]), np.nansum(others, axis=0)
        values, means = x[row, filled], (sums / counts)[filled]
        ranges = (np.fmax.reduce(others) - np.fmin.reduce(others))[filled]
        slack = _ROUNDING * np.minimum(ranges, np.abs(means))
        if np.abs(values).max(initial=0) > 1 and np.allclose(values, sums[filled]):
            what, name = "sum", "a total"
        elif (ranges > 0).sum() > 1 and (np.abs(values - means) <= slack).all():
            what, name = "mean", "a summary"
        else:
            continue
        yield f"{table.where(row)} is the {what} of the rows {side} it. If it is {name}, delete it."


def _counters(table: Table, x: Floats, names: list[str]) -> Iterator[str]:
    """In a table that is sorted by class, a row's number gives its label away."""
    for column in np.flatnonzero(x[-1] - x[0] == len(x) - 1):
        if (np.diff(x[:, column]) == 1).all():
            yield (
                f"The column {names[column]!r} of {table.source.title} counts the rows, and as a "
                "feature it can make the error look too low. Make it the id, or drop it."
            )


def _wild_values(table: Table, x: Floats, names: list[str]) -> Iterator[str]:
    wild = {i: v for i, values in enumerate(sorted_columns(x)) if (v := _wild(values)) is not None}
    if not wild:
        return
    cells = x[:, list(wild)] == list(wild.values())
    first, *others = np.flatnonzero(cells.any(axis=1)).tolist()
    columns = [column for column, found in zip(wild, cells[first], strict=True) if found]
    more = listed([str(place) for place in table.places[others]], most=5)
    yield (
        f"{table.where(first)}: {wild[columns[0]]:g} lies far from all other values of "
        f"{quoted([names[column] for column in columns], most=4)}. If it stands for a missing "
        "value, leave the cell empty."
        + (f" There are such values in the {table.source.place}s {more} too." if more else "")
    )


def _wild(values: Floats) -> float | None:
    """The first or last of sorted values, if it is rare and lies far from all the others."""
    if len(values) < _ROWS_FOR_A_RANGE:
        return None
    above, below = values.searchsorted(values[0], "right"), values.searchsorted(values[-1])
    for value, rest in (values[0], values[above:]), (values[-1], values[:below]):
        # A column that is nearly always 0 has no range to speak of.
        if len(rest) > 0.75 * len(values) and rest[len(rest) // 4] < rest[-len(rest) // 4]:
            distance = min(abs(value - rest[0]), abs(value - rest[-1]))
            if distance > _FAR * (rest[-1] - rest[0]):
                return value
    return None
