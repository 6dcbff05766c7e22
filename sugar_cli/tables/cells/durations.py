"""Lengths of time, as Excel, pandas, Python, Go, .NET, PostgreSQL and ISO 8601 write them."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Floats
from sugar_cli.tables.cells.words import is_short, matches
from sugar_cli.tables.files.source import Cells

_DAY = 86_400
# Each unit's spellings and its seconds. A month and a year are as long as PostgreSQL takes them.
_UNITS = {
    "years": ("y|(?i:yrs?|years?)", 365.25 * _DAY),
    "months": ("(?i:mos?|mons?|months?)", 30 * _DAY),
    "weeks": ("w|(?i:wks?|weeks?)", 7 * _DAY),
    "days": ("d|(?i:days?)", _DAY),
    "hours": ("h|(?i:hrs?|hours?)", 3600),
    "minutes": ("m|(?i:mins?|minutes?)", 60),
    "seconds": ("s|(?i:secs?|seconds?)", 1),
    "milli": ("ms|milliseconds?", 1e-3),
    "micro": ("[uµμ]s|microseconds?", 1e-6),
    "nano": ("ns|nanoseconds?", 1e-9),
}
_AMOUNT = r"[-+]?\d{1,18}(?:[.,]\d+)?"
_CLOCK = (
    r"(?P<clock_sign>[-+])?(?:(?P<clock_days>\d{1,7})[.:])??(?P<first>\d{1,9}):"
    r"(?:(?P<middle>[0-5]\d):)?(?P<last>[0-5]\d(?:[.,]\d+)?)"
)
_NAMED = "".join(
    rf"(?:(?P<{name}>{_AMOUNT}) ?(?:{spellings})\.?,? ?(?:and )?)?"
    for name, (spellings, _) in _UNITS.items()
)
_ISO_DATE, _ISO_TIME = (
    "".join(rf"(?:(?P<{name}>{_AMOUNT}){name[0].upper()})?" for name in names.split())
    for names in ("years months weeks days", "hours minutes seconds")
)
_FORMS = (
    rf"(?:@ )?{_NAMED}(?:{_CLOCK})?",
    rf"(?P<whole_sign>[-+])?P{_ISO_DATE}(?:T{_ISO_TIME})?",
    rf"(?P<days>\+?\d{{1,5}}) {_CLOCK}",  # as SQL writes an interval
)
# In Go's -1h30m the sign is that of the whole. In Python's "-1 day, 23:00:00" it is the day's.
_ONE_SIGN = r"-[^-+:]*"


def seconds(text: Cells, short_clock: Literal["h:mm", "m:ss"] = "h:mm") -> Floats:
    """NaN for a cell that is no duration. `short_clock` says what 12:30 stands for."""
    total = np.full(len(text), np.nan)
    rows = np.flatnonzero(is_short(text) & matches(text, r"[-+@PT ]*\d.*"))
    if not len(rows):
        return total
    text = text.take(rows)
    negated = matches(text, _ONE_SIGN)
    text = pc.if_else(negated, pc.utf8_ltrim(text, "-"), text)
    for form in _FORMS:
        found = pc.extract_regex(text, f"^{form}$")
        fits = found.is_valid().to_numpy(zero_copy_only=False)
        if fits.any():
            total[rows[fits]] = _sum(found.filter(fits), short_clock)
    total[rows[negated]] *= -1
    return total


def _sum(found: Cells, short_clock: str) -> Floats:
    fields = {field.name: found.field(field.name) for field in found.type}

    def amount(name: str) -> Floats:
        digits = pc.replace_substring(pc.utf8_ltrim(fields[name], "+"), ",", ".")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()

    def sign(name: str) -> Floats:
        return np.where(matches(fields[name], "-"), -1.0, 1.0)

    total = np.sum([amount(n) * size for n, (_, size) in _UNITS.items() if n in fields], axis=0)
    if "whole_sign" in fields:
        return total * sign("whole_sign")
    in_hours = matches(fields["middle"], "") & matches(fields["last"], r"\d\d")
    in_hours &= short_clock == "h:mm"
    minutes = np.where(matches(fields["middle"], ""), 1, 60) * amount("first") + amount("middle")
    clock = (60 * minutes + amount("last")) * np.where(in_hours, 60, 1)
    return total + sign("clock_sign") * (_DAY * amount("clock_days") + clock)


def short_clock(text: Cells) -> Literal["h:mm", "m:ss"]:
    """59:30 is in minutes beside 59:30.5, or if hours are added only from 1:00:00 on."""
    in_hours = matches(text, r"0+:\d\d:.*|([6-9]\d|\d{3,}):\d\d").any()
    with_hours, with_fraction = r"\d+:\d\d:.*", r"\d+:\d\d[.,]\d+"
    mixed = matches(text, with_hours).any() and matches(text, r"\d+:\d\d").any()
    return "m:ss" if matches(text, with_fraction).any() or (mixed and not in_hours) else "h:mm"


def seconds_in(unit: str) -> float | None:
    """The length of a unit, if it is one of time. An m alone may be a metre."""
    length = seconds(pa.array([f"1{unit}"], pa.large_string()))[0]
    return None if unit == "m" or np.isnan(length) else float(length)
