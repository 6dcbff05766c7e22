"""Reading the columns that say which rows belong together, and which come later."""

import numpy as np
import pandas as pd

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.study.assess.distances import joined as joined_groups
from sugar_cli.study.assess.folds import Structure
from sugar_cli.tables.cells.kinds import kind_of
from sugar_cli.tables.cells.parser import Parser
from sugar_cli.tables.columns import require
from sugar_cli.tables.files.arrow import as_text, joined
from sugar_cli.tables.files.source import Block
from sugar_cli.tables.reader import Table
from sugar_cli.tables.values import Column


def read_structure(table: Table, group: str | None, time: str | None) -> Structure:
    groups, times = _groups(table, group), _times(table, time)
    return Structure(groups, times, None, group or table.columns.id, time)


def _groups(table: Table, name: str | None) -> Integers | None:
    """A number for each row, which rows share if they have one id or one cell in the column.

    Letter case counts in ids, but not in groups. A row whose cell is empty is a group of its own.
    """
    columns = [table.texts["id"]] if "id" in table.texts else []
    if name is not None:
        [cells] = _read(table, name).cells.values()
        columns.append([cell.strip().casefold() for cell in as_text(cells).to_pylist()])
        if len(set(columns[-1]) - {""}) < 2:
            raise SugarError(
                f"--group needs a column with two groups or more, and {in_quotes(name)} in "
                f"{table.source.title} is not one."
            )
    groups = None
    for texts in (np.array(each, object) for each in columns):
        numbers = np.where(texts == "", len(texts) + np.arange(len(texts)), pd.factorize(texts)[0])
        groups = numbers if groups is None else joined_groups(groups, numbers)
    return groups


def _times(table: Table, name: str | None) -> Floats | None:
    """Dates or numbers. A row whose cell is empty counts as the earliest."""
    if name is None:
        return None
    block, source = _read(table, name), table.source
    [(place, cells)] = block.cells.items()
    column = kind_of(name, cells, source.declared.get(place), find_ids=False)
    if isinstance(column, Column) and column.kind in ("number", "date"):
        times = Parser(source, {place: column}, lambda: [block]).values(block).numbers[:, 0]
        return np.where(np.isnan(times), -np.inf, times)
    raise SugarError(
        f"--time needs a column of dates or numbers that vary, and {in_quotes(name)} in "
        f"{source.title} is not one."
    )


def _read(table: Table, name: str) -> Block:
    [place] = require(table.source, [name])
    if table.source.names[place] == table.columns.label:
        raise SugarError(f"{in_quotes(name)} is the label, so it cannot be the group or the time.")
    parts = [block.cells[place] for block in table.source.blocks([place])]
    return Block({place: joined(parts)}, table.places)
