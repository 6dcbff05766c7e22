"""Dates and times as people write them. The result is seconds since 1970, in UTC."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats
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
    r" ?(?:z|utc|[a-z]{2,3}t)?"  # a zone's name is ignored, since CST alone has three meanings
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
)
# Each part's value where a form has none. A time with no date falls on the first day of 1970.
_PARTS = {"year": 1970, "month": 1, "day": 1} | dict.fromkeys(
    ("first", "next", "hour", "minute", "second", "hours_east", "minutes_east"), 0
)
_LAST_SHORT_YEAR = 68  # as in POSIX, 68 is 2068 and 69 is 1969
_DOUBTFUL_YEAR = 2040  # from here on, two digits are likelier to be a birth in the last century


class Dates:
    """The parts of each cell that is shaped like a date or a time."""

    def __init__(self, text: Cells) -> None:
        self._parts = {name: np.full(len(text), float(usual)) for name, usual in _PARTS.items()}
        flags = np.zeros((4, len(text)), bool)
        self._shaped, self._short_year, self.needs_order, self.is_time = flags
        text, rows = pc.ascii_lower(text), np.arange(len(text))
        for form in _FORMS:
            if not len(rows):
                break
            found = pc.extract_regex(text, f"^{form}$")
            fits = found.is_valid().to_numpy(zero_copy_only=False)
            if fits.any():
                self._keep(rows[fits], found.filter(fits))
                text, rows = text.filter(~fits), rows[~fits]

    def _keep(self, rows: Floats, found: Cells) -> None:
        fields = {field.name: found.field(field.name) for field in found.type}
        parts = self._parts
        self._shaped[rows] = True
        self.needs_order[rows], self.is_time[rows] = "first" in fields, "year" not in fields
        for name in fields.keys() & parts.keys():
            digits = pc.if_else(pc.equal(fields[name], ""), "0", fields[name])
            parts[name][rows] = digits.cast(pa.float64()).to_numpy()

        def where(name: str, value: str) -> Floats:
            if name not in fields:
                return rows[:0]
            return rows[pc.equal(fields[name], value).to_numpy(zero_copy_only=False)]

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

    def day_first(self) -> bool | None:
        """The order that more of the cells can only be read in, if there are any such."""
        by_day, by_month = (~np.isnan(self.seconds(order)) for order in (True, False))
        days, months = (by_day & ~by_month).sum(), (by_month & ~by_day).sum()
        return bool(days >= months) if days or months else None

    def seconds(self, day_first: bool) -> Floats:
        """NaN for a cell that is no date, or names a day that does not exist."""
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
        minutes = (
            60 * (parts["hour"] - parts["hours_east"]) + parts["minute"] - parts["minutes_east"]
        )
        return np.where(
            valid, 86_400 * (begins + days - 1) + 60 * minutes + parts["second"], np.nan
        )
