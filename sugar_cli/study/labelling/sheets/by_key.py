"""Finding the rows that the keys of a sheet name."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations, islice

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.study.labelling.sheets import fingerprints, keys
from sugar_cli.study.labelling.sheets.by_cells import Found, find_by_cells, row_number
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Key
from sugar_cli.study.labelling.sheets.sheet import KEY, ROW, Line, Sheet
from sugar_cli.tables.files.source import quoted

_MOST_GUESSES = 10_000  # at which columns a key covers; each is wrong once in 2^32 times


def find_by_keys(
    lines: Sequence[tuple[Line, Key]], sheet: Sheet, contents: Contents
) -> Iterator[tuple[Line, Found]]:
    @cache
    def covered(checksum: int) -> set[str] | None:
        return _covered_columns(checksum, sheet, contents)

    @cache
    def name_prints(name: str) -> fingerprints.Prints:
        return keys.cut(contents.columns[name].prints(), "name")

    def find(line: Line, key: Key) -> Found:
        names = covered(key.columns)
        if names is None:
            return "the table has lost, renamed or gained columns that the sheet does not show"
        if names <= contents.columns.keys():
            rows = np.flatnonzero(contents.row_prints(names) == key.content)
            for name in (name for name in contents.columns if name not in names and key.name):
                if len(named := rows[name_prints(name)[rows] == key.name]):
                    return named
            if len(rows) >= key.copies or (len(rows) and not key.name):
                return rows
            if len(rows):
                return "its row has gone, and only copies of it under other ids remain"
        # The table may have been saved in another spelling. Only all the cells can show that.
        if not names <= set(sheet.names):
            return "its row has changed or gone"
        return find_by_cells(line, contents, key.row)

    found = [(line, find(line, key)) for line, key in lines]
    displaced = [
        (line, name)
        for (line, key), (_, rows) in zip(lines, found, strict=True)
        if not isinstance(rows, str)
        for name in _displaced(line, key, int(rows[0]), contents)
        if name in (ROW, *contents.naming[:1], *(covered(key.columns) or ()))
    ]
    _refuse_shuffled(displaced, sheet)
    yield from found


def _covered_columns(checksum: int, sheet: Sheet, contents: Contents) -> set[str] | None:
    """The columns whose names give the checksum: the table's or the sheet's, but for a few."""
    table, shown = list(contents.columns), sheet.names
    both = [name for name in table if name in shown]
    prints = {name: fingerprints.of_names([name]) for name in (*table, *shown)}
    for names in table, shown, both:
        # Those that were left out are likeliest to be ids, or to have been added at the end.
        order = sorted(names, key=lambda name: name in contents.naming)[::-1]
        wanted = fingerprints.of_names(names) ^ checksum
        few = chain.from_iterable(combinations(order, size) for size in range(len(order)))
        for left_out in islice(few, _MOST_GUESSES + len(order)):
            rest = wanted
            for name in left_out:
                rest ^= prints[name]
            if not rest:
                return set(names) - set(left_out)
    for names in contents.content, [name for name in both if name in contents.content]:
        if fingerprints.of_names(names) == checksum:
            return set(names)
    return None


def _displaced(line: Line, key: Key, row: int, contents: Contents) -> Iterator[str]:
    """The columns in which the line has the cell of another row than the one that its key names."""
    if line.number and row_number(line.number) not in (-1, key.row + 1):
        yield ROW
    for name in contents.differences(line.cells, row, rounded=True):
        column, cell = contents.columns[name], line.cells[name]
        own = keys.cut(fingerprints.of_strings([column.cell(row)]), "name")[0]
        has_changed = name in contents.dropped or (name in contents.naming and own != key.name)
        if cell and not has_changed and column.is_like(cell, contents.rows).any():
            yield name


def _refuse_shuffled(displaced: Sequence[tuple[Line, str]], sheet: Sheet) -> None:
    """If some columns were sorted without the rest, nobody can say which row a label was for."""
    if len(displaced) > 1:
        names = quoted(list(dict.fromkeys(name for _, name in displaced)))
        raise SugarError(
            f"{sheet.source.where(displaced[0][0].place)} has cells of another row than its {KEY} "
            f"names. Some columns of the sheet seem to have been sorted without the rest, so undo "
            f"that. If each label is still beside its own key, you can instead delete {names} "
            "from the sheet."
        )
