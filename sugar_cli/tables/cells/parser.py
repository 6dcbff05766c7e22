"""From one file's cells to values, for columns whose kinds are known."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import compress

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.cells import words
from sugar_cli.tables.cells.date_reader import DateReader
from sugar_cli.tables.cells.kinds import Draft
from sugar_cli.tables.cells.number_reader import NumberReader
from sugar_cli.tables.cells.picture_paths import PictureReader
from sugar_cli.tables.cells.ranges import Strays, usual_range
from sugar_cli.tables.cells.reading import Mistake, Reading
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.source import Block, Source, listed, quoted
from sugar_cli.tables.files.workbook import PERCENT_SIGN, PERCENTAGE, SheetSource
from sugar_cli.tables.values import Column, Values

_MOST_DETAILED = 20  # columns whose mistakes are spelled out; the others are only named


@dataclass
class Parser:
    """`columns` are the features, by their places in `source`.

    The decimal mark and the order of day and month belong to the file. Where a block does not
    show them, `all_blocks` is searched for a cell that does, and then the columns are asked.
    A training table comes as one block, and its columns as drafts.
    """

    source: Source
    columns: Mapping[int, Column]
    all_blocks: Callable[[], Iterable[Block]]
    advice: str = ""  # closes a list of mistakes

    def __post_init__(self) -> None:
        self._columns = dict(self.columns)
        self._reading = Reading(self.source, self._columns, self.all_blocks)
        self._readers: dict[str, Callable[[Block, int], Floats]] = {
            "number": NumberReader(self._reading),
            "boolean": partial(_booleans, self._reading),
            "date": DateReader(self._reading),
        }
        self._pictures = PictureReader(self.source)
        numeric = [column for column in self.columns.values() if not column.has_words]
        # New dates are expected to lie beyond the old ones.
        self._watched = {
            index: (column.name, column.usual)
            for index, column in enumerate(numeric)
            if column.usual and column.kind == "number"
        }
        self._strays = Strays([usual for _, usual in self._watched.values()])
        self._stray_remark = ""

    @property
    def columns_as_read(self) -> tuple[Column, ...]:
        """Drafts are completed with what their cells showed. A model's columns stay as they are."""
        names = [field.name for field in fields(Column)]
        return tuple(
            Column(**{name: getattr(column, name) for name in names} | self._reading.learned[place])
            if isinstance(column, Draft)
            else column
            for place, column in self._columns.items()
        )

    def values(self, block: Block) -> Values:
        """Raise one error that names every column with a cell that cannot be read."""
        for place, column in self.columns.items():
            if isinstance(column, Draft):
                self._columns[place] = self._with_sheet_unit(column, block, place)
                if column.doubt:
                    self.source.remark(column.doubt)
        numeric = [place for place, column in self.columns.items() if not column.has_words]
        worded = [place for place, column in self.columns.items() if column.has_words]
        x, mistakes = np.empty((len(block.places), len(numeric))), {}
        for index, place in enumerate(numeric):
            kind = self.columns[place].kind
            try:
                x[:, index] = values = self._readers[kind](block, place)
            except Mistake as mistake:
                mistakes[place] = mistake
            else:
                if self._reading.is_training(place) and kind != "boolean":
                    self._reading.learn(place, usual=usual_range(values))
        if mistakes:
            raise SugarError(self._report(block, mistakes))
        self._note_strays(x)
        keys, raw = (np.empty((len(x), len(worded)), object) for _ in range(2))
        for index, place in enumerate(worded):
            text = self._reading.text(block, place)
            if self.columns[place].kind == "picture":
                keys[:, index] = raw[:, index] = self._pictures(text)
            else:
                keys[:, index], raw[:, index] = words.keys_and_cells(text, self.columns[place])
        return Values(self.columns_as_read, x, keys, raw)

    def _with_sheet_unit(self, column: Draft, block: Block, place: int) -> Draft:
        """With the unit that a workbook's format shows, as its CSV export will."""
        sheet = self.source
        if not isinstance(sheet, SheetSource) or column.kind != "number" or column.duration:
            return column
        filled = (~words.is_gap(as_text(block.cells[place]))).sum()
        for code in PERCENTAGE, PERCENT_SIGN:
            if 2 * sheet.formatted_as(code, place, block.places).sum() >= filled:
                return replace(column, unit="%", percent_as_fraction=code == PERCENTAGE)
        return replace(column, unit=column.unit or sheet.units.get(place, ""))

    def _note_strays(self, x: Floats) -> None:
        """The remark is about all rows so far, so a later block may change it or take it back."""
        if not self._watched:
            return
        self._strays.add(x, list(self._watched))
        if self._stray_remark in self.source.remarks:
            self.source.remarks.remove(self._stray_remark)
        strays = [
            f"{in_quotes(name)} (about {usual.low:,g} to {usual.high:,g})"
            for name, usual in compress(self._watched.values(), self._strays.columns)
        ]
        if strays:
            self._stray_remark = (
                f"Most values are far from those that the model saw in {listed(strays)}. Check "
                "that the unit and the decimal mark are as they were in training."
            )
            self.source.remark(self._stray_remark)

    def _report(self, block: Block, mistakes: dict[int, Mistake]) -> str:
        lines = []
        for place, mistake in list(mistakes.items())[:_MOST_DETAILED]:
            row, count = int(mistake.wrong.argmax()), int(mistake.wrong.sum())
            cell = as_text(block.cells[place][row : row + 1])[0].as_py()
            more = f" The column has {count - 1:,} more like it." if count > 1 else ""
            lines.append(
                f"{self.source.where(block.places[row])}, column "
                f"{in_quotes(self.columns[place].name)}: {in_quotes(cell)} {mistake.cause}.{more}"
            )
        if others := [self.columns[place].name for place in list(mistakes)[_MOST_DETAILED:]]:
            lines.append(f"These columns have mistakes too: {quoted(others, most=100)}.")
        return "\n".join(filter(None, [*lines, self.advice]))


def _booleans(reading: Reading, block: Block, place: int) -> Floats:
    text = reading.text(block, place)
    values = words.truths(text)
    # The word is new, or training would have made categories of the column.
    if (np.isnan(values) & ~words.is_gap(text)).any():
        reading.source.remark(
            f"The column {in_quotes(reading.columns[place].name)} has values that are neither "
            "true nor false. They are taken as missing."
        )
    return values
