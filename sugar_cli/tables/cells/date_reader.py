"""Reading a file's columns of dates, by the order of day and month of each."""

import numpy as np
import pyarrow as pa

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.cells import durations, words
from sugar_cli.tables.cells.dates import Conversions, Dates, from_serials, plain
from sugar_cli.tables.cells.reading import Reading, refuse
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.source import Block, Cells

_PROOF = 5  # dates on each side, which hardly fall so by chance


class DateReader:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._columns, self._source = reading, reading.columns, reading.source
        self._orders: dict[int, bool | None] = {}
        self._swapped: dict[int, bool] = {}

    def __call__(self, block: Block, place: int) -> Floats:
        column, cells = self._columns[place], block.cells[place]
        text = self._reading.text(block, place)
        if (seconds := plain(text)) is not None:
            return seconds
        coded = text.dictionary_encode()
        text, rows = coded.dictionary, coded.indices.to_numpy()
        dates = Dates(text)
        day_first = self._order(block, place, dates, rows)
        if not pa.types.is_temporal(cells.type) and self._is_swapped(block, place, dates):
            dates.swap_converted()
        seconds = dates.seconds(bool(day_first), to_utc=column.revision == 1)
        is_time, gaps = dates.is_time, words.is_gap(text)
        if (np.isnan(seconds) & ~gaps).any():
            seconds, is_time = self._with_other_forms(place, text, seconds, is_time)
        order = {None: "", True: " with the day first", False: " with the month first"}[day_first]
        refuse(
            (np.isnan(seconds) & ~gaps)[rows],
            f"is not a date{order}. Write it like 2024-01-31, or leave the cell empty",
        )
        seconds, is_time = seconds[rows], is_time[rows]
        if 2 * is_time.sum() < np.isfinite(seconds).sum():
            refuse(is_time, "is a time among dates. Add its date, or leave the cell empty")
        if is_time.sum() == np.isfinite(seconds).sum() > 0:
            self._reading.learn(place, duration="h:mm")
        if dates.doubtful_century.any():
            self._source.remark(
                f"The column {in_quotes(column.name)} has years of two digits, which are read as "
                "1969 to 2068. If some are earlier, write the years with four digits."
            )
        self._note_zone(place, dates.in_utc)
        return seconds

    def _order(self, block: Block, place: int, dates: Dates, rows: Integers) -> bool | None:
        refuse(
            dates.may_be_year_first[rows],
            "may have the year first or last. Write the year with four digits, as in 2024-01-31",
        )
        if self._columns[place].revision > 1:
            refuse(dates.lacks_year[rows], "seems to have no year. Write it like 2024-01-31")
        if dates.needs_order.any() and place not in self._orders:
            self._orders[place] = self._day_first(block, place)
            self._reading.learn(place, day_first=self._orders[place])
        if (day_first := self._orders.get(place)) is None:
            refuse(
                dates.ambiguous[rows],
                "may have the day first or the month first, and no date in the file shows which. "
                "Write the dates with the year first, as in 2024-01-31",
            )
        return day_first

    def _day_first(self, first: Block, place: int) -> bool | None:
        """As this column shows, or else another column, or else the training table."""
        column = self._columns[place]
        others = [p for p, other in self._columns.items() if other.kind == "date" and p != place]
        for places in filter(None, ([place], others)):
            for block in self._reading.search(first):
                for p in places:
                    if (order := Dates(as_text(block.cells[p])).day_first()) is not None:
                        return order
        if column.day_first is not None:
            self._source.remark(
                f"The dates in {in_quotes(column.name)} do not show whether the day or the month "
                f"comes first. They are read {'day' if column.day_first else 'month'} first, as "
                "those of the training table were."
            )
        return column.day_first

    def _is_swapped(self, first: Block, place: int, dates: Dates) -> bool:
        """Whether Excel has clearly exchanged day and month in the dates that it converted."""
        if place in self._swapped or not (here := dates.conversions()).converted:
            return self._swapped.get(place, False)
        self._swapped[place], column = False, self._columns[place]
        found = Conversions(0, 0, here.against)
        for block in () if here.against else self._reading.search(first):
            more = Dates(as_text(block.cells[place]).unique()).conversions()
            found = Conversions(*np.add(found, more))
            if found.against:
                break
        if found.typed and not found.against:
            self._swapped[place] = (
                column.revision > 1 and min(found.typed, found.converted) >= _PROOF
            )
            remedy = "Check them against the original file."
            self._source.remark(
                f"In the column {in_quotes(column.name)}, only the dates with a day over 12 are "
                "still as they were typed. Excel has probably swapped day and month in the others. "
                + ("They are swapped back." if self._swapped[place] else remedy)
            )
        return self._swapped[place]

    def _with_other_forms(
        self, place: int, text: Cells, seconds: Floats, is_time: Booleans
    ) -> tuple[Floats, Booleans]:
        """Add Excel's serial numbers, and durations that the training table wrote as times."""
        column, unread = self._columns[place], np.isnan(seconds)
        known = (
            np.array([column.usual.low, column.usual.high]) if column.usual else seconds[~unread]
        )
        if not column.duration:
            return np.where(unread, from_serials(text, known), seconds), is_time
        others = np.fmin(from_serials(text, known, are_times=True), durations.seconds(text))
        return np.where(unread, others, seconds), is_time | (unread & ~np.isnan(others))

    def _note_zone(self, place: int, in_utc: bool | None) -> None:
        column = self._columns[place]
        self._reading.learn(place, in_utc=in_utc)
        if {in_utc, column.in_utc} == {True, False}:
            zones = ("in UTC", "local") if in_utc else ("local", "in UTC")
            self._source.remark(
                f"The times in {in_quotes(column.name)} are {zones[0]}, but those of the training "
                f"table were {zones[1]}. The hour is read as it is written, so convert them if "
                "the time of day matters."
            )
