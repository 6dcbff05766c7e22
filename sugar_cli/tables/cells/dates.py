"""Dates and times as people write them. The result is seconds since 1970."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.tables.cells import timestamps
from sugar_cli.tables.cells.words import matches
from sugar_cli.tables.files.source import Cells

_MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTHS = pa.array(_MONTH_NAMES.split("|"), pa.large_string())
_NAME = rf"(?P<name>{_MONTH_NAMES})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    # A zone's name gives no offset, since CST alone has three meanings.
    r" ?(?P<zone>z|utc?|[a-z]{2,3}t|msk|wib|wita)?"
    r"(?:(?P<sign>[-+])(?P<hours_east>\d\d):?(?P<minutes_east>\d\d)?)?"
)
# `first` and `next` are the day and the month, in an order that the whole column must settle.
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<first>\d\d?)/(?P<next>\d\d?)/{_YEAR}",
    r"(?P<first>\d\d?)[-.] ?(?P<next>\d\d?)[-.] ?(?P<year>\d{4})",
    r"(?P<first>\d\d)[-.](?P<next>\d\d)[-.](?P<year>\d\d)",  # but 1.2.10 is a version
    rf"{_DAY}[-/ ]?{_NAME}[-/,]? ?{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}[-/, ] ?{_YEAR}",
    rf"{_NAME}[-/ ](?P<year>\d{{4}})",
    r"(?P<year>[12]\d{3})[-/](?P<month>0[1-9]|1[0-2])",
    r"(?P<month>0[1-9]|1[0-2])[-/](?P<year>(?:19|20)\d\d)",
    rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
)
_COMPACT = (
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
    r"(?:[.,]0|t(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)z?)?"
)
_FORMS = (
    *(f"{_WEEKDAY}{date}(?:(?:[t:]|,? +(?:at )?){_CLOCK})?" for date in _DATES),
    _CLOCK,
    _COMPACT,
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK} (?P<year>\d{{4}})",  # as C's ctime writes it
    rf"{_NAME}[-/'](?P<year>\d\d)",  # Jan-18, as Excel writes a month
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월]",
    r"(?P<hour>0?[1-9]|1[0-2]) ?(?P<half>[ap])\.?m\.?",
)
# Each part's value where a form has none. A time with no date falls on the first day of 1970.
_PARTS = {"year": 1970, "month": 1, "day": 1} | dict.fromkeys(
    ("first", "next", "hour", "minute", "second", "hours_east", "minutes_east"), 0
)
_SECONDS_A_DAY = 86_400
_SERIAL_OF_1970 = 25_569
_LAST_SHORT_YEAR = 68  # as in POSIX, 68 is 2068 and 69 is 1969
_DOUBTFUL_YEAR = 2040  # from here on, two digits are likelier to be a birth in the last century


class Conversions(NamedTuple):
    """Counts that show whether Excel has read some of a column's dates in the wrong order.

    It then converts those whose day could be a month, and leaves the others as they were typed.
    """

    typed: int
    converted: int
    against: int  # cells that Excel would not have left as they are


class Dates:
    """The parts of each cell that is shaped like a date or a time."""

    def __init__(self, text: Cells) -> None:
        self._parts = {name: np.full(len(text), float(usual)) for name, usual in _PARTS.items()}
        flags = np.zeros((7, len(text)), bool)
        self._shaped, self._short_year, self.needs_order, self.is_time = flags[:4]
        self._has_day, self._says_utc, self._has_offset = flags[4:]
        self._text = text = pc.ascii_lower(text)
        rows = np.flatnonzero(matches(text, r"(?s).*\d.*"))
        self._match(text.take(rows), rows)
        if len(rows := np.flatnonzero(~self._shaped)):
            tidied, chosen = timestamps.tidied(text.take(rows))
            self._match(tidied, rows[chosen])

    def _match(self, text: Cells, rows: Integers) -> None:
        for form in _FORMS:
            if not len(rows):
                break
            found = pc.extract_regex(text, f"^{form}$")
            fits = found.is_valid().to_numpy(zero_copy_only=False)
            if fits.any():
                self._keep(rows[fits], found.filter(fits))
                text, rows = text.filter(~fits), rows[~fits]

    def _keep(self, rows: Integers, found: Cells) -> None:
        fields = {field.name: found.field(field.name) for field in found.type}
        parts = self._parts
        self._shaped[rows] = True
        self.needs_order[rows], self.is_time[rows] = "first" in fields, "year" not in fields
        for name in fields.keys() & parts.keys():
            digits = pc.if_else(pc.equal(fields[name], ""), "0", fields[name])
            parts[name][rows] = digits.cast(pa.float64()).to_numpy()

        def where(name: str, value: str) -> Integers:
            if name not in fields:
                return rows[:0]
            return rows[pc.equal(fields[name], value).to_numpy(zero_copy_only=False)]

        self._has_day[rows] = "day" in fields or "first" in fields
        for zone in "z", "ut", "utc", "gmt":
            self._says_utc[where("zone", zone)] = True
        for sign in "-+":
            self._has_offset[where("sign", sign)] = True
        if "name" in fields:
            parts["month"][rows] = pc.index_in(fields["name"], _MONTHS).to_numpy() + 1
        if "year" in fields:
            short = rows[pc.binary_length(fields["year"]).to_numpy() == 2]
            self._short_year[short] = True
            parts["year"][short] += np.where(parts["year"][short] > _LAST_SHORT_YEAR, 1900, 2000)
        for half, hours in ("a", 0), ("p", 12):
            timed = where("half", half)
            parts["hour"][timed] = parts["hour"][timed] % 12 + hours
        for name in "hours_east", "minutes_east":
            parts[name][where("sign", "-")] *= -1

    @property
    def ambiguous(self) -> Booleans:
        """Which cells are two different dates, by the order of day and month."""
        first, following = self._parts["first"], self._parts["next"]
        return self.needs_order & (first != following) & (np.maximum(first, following) <= 12)

    @property
    def doubtful_century(self) -> Booleans:
        return self._short_year & (self._parts["year"] >= _DOUBTFUL_YEAR)

    @property
    def may_be_year_first(self) -> Booleans:
        """The cells like 24/01/31, if their last numbers vary as days do and their first do not."""
        cells = self._short_year & self.needs_order
        firsts, lasts = (np.unique(self._parts[name][cells] % 100) for name in ("first", "year"))
        like_days = len(lasts) > max(7, len(firsts)) and lasts[0] >= 1 and 28 <= lasts[-1] <= 31
        return cells & bool(like_days)

    @property
    def lacks_year(self) -> Booleans:
        """The cells like Jan 31 10:00:00, and those like Jan-18 whose numbers vary as days do."""
        months = self._short_year & ~self._has_day
        numbers = np.unique(self._parts["year"][months] % 100)
        like_days = len(numbers) > 20 and numbers[0] >= 1 and 30 <= numbers[-1] <= 31
        logged = matches(self._text, r"[a-z]{3} +\d\d? \d\d:\d\d:\d\d(\.\d+)?")
        return logged | (months & bool(like_days))

    @property
    def in_utc(self) -> bool | None:
        """Whether all the times that name their zone are in UTC, if there are any such."""
        named = (self._says_utc | self._has_offset).any()
        return not self._minutes_east.any() if named else None

    @property
    def _minutes_east(self) -> Floats:
        return 60 * self._parts["hours_east"] + self._parts["minutes_east"]

    def conversions(self) -> "Conversions":
        parts, settled = self._parts, self._settled
        return Conversions(
            typed=int((self.needs_order & (np.maximum(parts["first"], parts["next"]) > 12)).sum()),
            converted=int((settled & (parts["day"] != parts["month"])).sum()),
            against=int(self.ambiguous.sum() + (settled & (parts["day"] > 12)).sum()),
        )

    def swap_converted(self) -> None:
        """Exchange day and month in the dates that left no doubt of their order."""
        day, month, cells = self._parts["day"], self._parts["month"], self._settled
        day[cells], month[cells] = month[cells], day[cells]

    @property
    def _settled(self) -> Booleans:
        return self._has_day & ~self.needs_order

    def day_first(self) -> bool | None:
        """The order that more of the cells can only be read in, if there are any such."""
        by_day, by_month = (~np.isnan(self.seconds(order)) for order in (True, False))
        days, months = (by_day & ~by_month).sum(), (by_month & ~by_day).sum()
        return bool(days >= months) if days or months else None

    def seconds(self, day_first: bool, to_utc: bool = False) -> Floats:
        """By the local clock, or UTC's. NaN for a cell that is no date, or names no real day."""
        parts = self._parts
        day, month = ("first", "next") if day_first else ("next", "first")
        days = np.where(self.needs_order, parts[day], parts["day"])
        months = np.where(self.needs_order, parts[month], parts["month"])
        start = ((parts["year"] - 1970) * 12 + months - 1).astype(np.int64).astype("datetime64[M]")
        bounds = start, start + np.timedelta64(1, "M")
        begins, ends = (month.astype("datetime64[D]").astype(np.int64) for month in bounds)
        valid = (
            self._shaped & (months >= 1) & (months <= 12) & (days >= 1) & (days <= ends - begins)
        )
        valid &= self.is_time | (parts["hour"] <= 24)  # a time alone may be a duration
        minutes = 60 * parts["hour"] + parts["minute"] - to_utc * self._minutes_east
        return np.where(
            valid, _SECONDS_A_DAY * (begins + days - 1) + 60 * minutes + parts["second"], np.nan
        )


def plain(text: Cells) -> Floats | None:
    """The quick way, if all are like 2024-01-31 09:30:00 and a day over 12 rules out a swap."""
    if not matches(text, r"(\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?)?").all():
        return None
    if not any(
        matches(cells, r"\d{4}-\d\d-(1[3-9]|[23]\d).*").any() for cells in (text[:50], text)
    ):
        return None
    try:
        times = pc.if_else(pc.equal(text, ""), None, text).cast(pa.timestamp("s"))
    except pa.ArrowInvalid:
        return None
    return times.cast(pa.int64()).cast(pa.float64()).to_numpy(zero_copy_only=False)


def from_serials(text: Cells, known: Floats, are_times: bool = False) -> Floats:
    """Excel's counts of days as seconds, if they fall near the `known` ones, and otherwise NaN."""
    serial = matches(text, r"0([.,]\d+)?" if are_times else r"([3-9]|[1-9]\d)\d{3}([.,]\d+)?")
    digits = pc.replace_substring(pc.if_else(serial, text, None), ",", ".")
    days = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    seconds = (days - (0 if are_times else _SERIAL_OF_1970)) * _SECONDS_A_DAY
    # Excel writes ten digits or so, which puts 09:00 a little before or after the hour.
    seconds = np.where(pc.binary_length(text).to_numpy() <= 11, seconds.round(), seconds.round(3))
    if len(known):
        slack = max(np.ptp(known), 3650 * _SECONDS_A_DAY)
        seconds[(seconds < known.min() - slack) | (seconds > known.max() + slack)] = np.nan
    return seconds
