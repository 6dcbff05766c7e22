"""From one file's cells to values, for columns whose kinds are known."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.cells import numbers, words
from sugar_cli.tables.cells.dates import Dates
from sugar_cli.tables.files.arrow import as_text, is_numeric
from sugar_cli.tables.files.source import Block, Cells, Source, quoted
from sugar_cli.tables.scaling import LARGEST_VALUE
from sugar_cli.tables.values import Column, Values

_MOST_DETAILED = 20  # columns whose mistakes are spelled out; the others are only named
_VOTING_ROWS = 2000
_TOO_LARGE = f"is past the limit of ±{LARGEST_VALUE:g}. Correct it, or leave the cell empty"


class _Mistake(Exception):
    def __init__(self, wrong: Booleans, cause: str) -> None:
        self.wrong, self.cause = wrong, cause


@dataclass
class Parser:
    """`columns` are the features, by their places in `source`.

    The decimal mark and the order of day and month belong to the file. Where a block does not
    show them, `all_blocks` is searched for a cell that does.
    """

    source: Source
    columns: Mapping[int, Column]
    all_blocks: Callable[[], Iterable[Block]]
    advice: str = ""  # closes a list of mistakes

    def __post_init__(self) -> None:
        self._marks: dict[int | None, str | None] = {}  # of a column, or under None of the file
        self._orders: dict[int, bool | None] = {}

    @property
    def columns_as_read(self) -> tuple[Column, ...]:
        return tuple(
            replace(column, day_first=self._orders[place]) if place in self._orders else column
            for place, column in self.columns.items()
        )

    def values(self, block: Block) -> Values:
        """Raise one error that names every column with a cell that cannot be read."""
        numeric = [place for place, column in self.columns.items() if not column.has_words]
        worded = [place for place, column in self.columns.items() if column.has_words]
        x, mistakes = np.empty((len(block.places), len(numeric))), {}
        readers = {"number": self._numbers, "boolean": self._booleans, "date": self._dates}
        for index, place in enumerate(numeric):
            try:
                x[:, index] = readers[self.columns[place].kind](block, place)
            except _Mistake as mistake:
                mistakes[place] = mistake
        if mistakes:
            raise SugarError(self._report(block, mistakes))
        keys = np.empty((len(x), len(worded)), object)
        for index, place in enumerate(worded):
            keys[:, index] = words.category_keys(as_text(block.cells[place]))
        return Values(self.columns_as_read, x, keys)

    def _report(self, block: Block, mistakes: dict[int, _Mistake]) -> str:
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

    def _numbers(self, block: Block, place: int) -> Floats:
        cells = block.cells[place]
        stored = is_numeric(cells) or pa.types.is_boolean(cells.type)
        if stored and self.columns[place].unit != "%":
            values = numbers.stored(cells)
        else:
            values = self._written_numbers(block, place, as_text(cells))
        _refuse(np.abs(values) > LARGEST_VALUE, _TOO_LARGE)
        return values

    def _written_numbers(self, block: Block, place: int, text: Cells) -> Floats:
        gaps, unit = words.is_gap(text), self.columns[place].unit
        if unit == "%":
            signed = pc.ends_with(text, "%").to_numpy(zero_copy_only=False)
            _refuse(~gaps & ~signed, "has no % sign, unlike the column's other numbers")
        values = numbers.plain(text, gaps)
        if values is not None and (
            self._marks.get(None) == "."
            or not pc.any(pc.match_substring(text, ".")).as_py()
            or self._file_mark(block) == "."
        ):
            return values
        if words.matches(text.filter(~gaps), "(?i)true|false|yes|no").all():
            return words.truths(text)  # the training table had 0 and 1 here

        text = numbers.bare(text, unit)
        if place not in self._marks and (votes := numbers.mark_votes(text)):
            self._marks[place] = votes.most_common(1)[0][0]
        mark = self._marks.get(place) or self._unshown_mark(block, place, text)
        values = numbers.parsed(text, mark)
        if (wrong := np.isnan(values) & ~gaps).any():
            first = text[int(wrong.argmax()) :][:1]
            if words.matches(first, numbers.INFINITE)[0]:
                raise _Mistake(wrong, _TOO_LARGE)
            if numbers.is_number(first)[0]:
                raise _Mistake(
                    wrong,
                    f"does not go with the other numbers, whose decimal mark is {mark!r}. Use one "
                    "mark throughout, and no thousands separators",
                )
            kind = f"a number in {unit}" if unit else "a number"
            raise _Mistake(wrong, f"is not {kind}. Correct it, or leave the cell empty")
        return values

    def _unshown_mark(self, block: Block, place: int, text: Cells) -> str:
        """The decimal mark of a column in which no number shows it."""
        doubtful, usual = words.matches(text, numbers.EITHER_WAY), self.source.usual_mark
        if doubtful.any() and (mark := self._file_mark(block)):
            return mark
        _refuse(
            doubtful & ~pc.match_substring(text, usual).to_numpy(zero_copy_only=False),
            "may have a decimal mark or a thousands separator. Save the file with commas between "
            "cells, decimal points and no thousands separators",
        )
        # A program that writes 360 with no decimals would write 1.28, and not 1.280.
        if (doubtful & words.matches(text, ".*0")).any() and words.matches(text, r"-?\d+").any():
            self.source.remark(
                f"In the column {in_quotes(self.columns[place].name)}, {usual!r} is read as the "
                "decimal mark. If it separates thousands, save the file without such separators."
            )
        return usual

    def _file_mark(self, block: Block) -> str | None:
        if None not in self._marks:
            found = (votes for votes in self._mark_votes(block) if votes)
            self._marks[None] = next((votes.most_common(1)[0][0] for votes in found), None)
        return self._marks[None]

    def _mark_votes(self, first: Block) -> Iterator[Counter[str]]:
        for block in self._search(first):
            for start in range(0, len(block.places), _VOTING_ROWS):
                votes: Counter[str] = Counter()
                for place, column in self.columns.items():
                    cells = block.cells[place].slice(start, _VOTING_ROWS)
                    if column.kind == "number" and not is_numeric(cells):
                        votes += numbers.mark_votes(numbers.bare(as_text(cells), column.unit))
                yield votes

    def _search(self, first: Block) -> Iterator[Block]:
        return chain([first], (block for block in self.all_blocks() if block is not first))

    def _booleans(self, block: Block, place: int) -> Floats:
        text = as_text(block.cells[place])
        values = words.truths(text)
        # The word is new, or training would have made categories of the column.
        if (np.isnan(values) & ~words.is_gap(text)).any():
            self.source.remark(
                f"The column {in_quotes(self.columns[place].name)} has values that are neither "
                "true nor false. They are taken as missing."
            )
        return values

    def _dates(self, block: Block, place: int) -> Floats:
        text = as_text(block.cells[place])
        dates = Dates(text)
        _refuse(
            dates.may_be_year_first,
            "may have the year first or last. Write the year with four digits, as in 2024-01-31",
        )
        if dates.needs_order.any() and place not in self._orders:
            self._orders[place] = self._day_first(block, place)
        day_first = self._orders.get(place)
        if day_first is None:
            _refuse(
                dates.ambiguous,
                "may have the day first or the month first, and no date in the file shows which. "
                "Write the dates with the year first, as in 2024-01-31",
            )
        seconds = dates.seconds(bool(day_first))
        order = {None: "", True: " with the day first", False: " with the month first"}[day_first]
        _refuse(
            np.isnan(seconds) & ~words.is_gap(text),
            f"is not a date{order}. Write it like 2024-01-31, or leave the cell empty",
        )
        if 2 * dates.is_time.sum() < np.isfinite(seconds).sum():
            _refuse(dates.is_time, "is a time among dates. Add its date, or leave the cell empty")
        if dates.doubtful_century.any():
            self.source.remark(
                f"The column {in_quotes(self.columns[place].name)} has years of two digits, which "
                "are read as 1969 to 2068. If some are earlier, write the years with four digits."
            )
        return seconds

    def _day_first(self, first: Block, place: int) -> bool | None:
        """As this column shows, or else another column, or else the training table."""
        column = self.columns[place]
        others = [p for p, other in self.columns.items() if other.kind == "date" and p != place]
        for places in filter(None, ([place], others)):
            for block in self._search(first):
                for p in places:
                    if (order := Dates(as_text(block.cells[p])).day_first()) is not None:
                        return order
        if column.day_first is not None:
            self.source.remark(
                f"The dates in {in_quotes(column.name)} do not show whether the day or the month "
                f"comes first. They are read {'day' if column.day_first else 'month'} first, as "
                "those of the training table were."
            )
        return column.day_first


def _refuse(wrong: Booleans, cause: str) -> None:
    if wrong.any():
        raise _Mistake(wrong, cause)
