"""Whether two cells are the same but for what saving them in a spreadsheet does."""

import datetime
import math
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sugar_cli.core.arrays import Booleans
from sugar_cli.tables.files.xlsx import ILLEGAL

SHOWN_CHARACTERS = 16_000  # of a cell on a sheet; Excel's limit counts some characters twice
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b")
_TWO_PARTS = re.compile(r"(\d{1,4})[-/](\d{1,4})")
_DATE = re.compile(r"(\d{1,4})[-/. ] ?(\d\d?)[-/., ] ?(\d{1,4})(?:$|[t, ] ?)")
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d)([.,]\d+)?)?(?: ?([ap])m)?(z|[-+]\d\d:?\d\d)?")
_NUMBERS = {
    point: re.compile(
        rf"([-+]?)(\d{{1,3}}(?:[{group}']\d{{3}})+|\d*)(?:[{point}](\d*))?(?:e([-+]?\d\d?))?(%?)"
    )
    for point, group in (".,", ",.")
}
_FIRST_DAY = datetime.date(1899, 12, 30).toordinal()  # day 0 of a spreadsheet
_SIX_DIGITS = 5e-6  # a spreadsheet's general format shows at least so many
_KEPT_DIGITS, _NOISE = 15, 1e-14  # and it keeps no more than these


class Reading(NamedTuple):
    """A cell's text, hashed, and two values: `1,200` and `5/6/24` can each be read in two ways.

    A date is a number of days. A value's slack is how far rounding may have moved it.
    """

    text: float
    first: float = math.nan
    second: float = math.nan
    first_slack: float = 0
    second_slack: float = 0


def alike(cell: str, others: NDArray[np.float64], rounded: bool = False) -> Booleans:
    """`others` has a `Reading` in each row. If `rounded`, `cell` may have lost its decimals."""
    own = np.array(reading(cell))
    slack = np.maximum(own[3:, None], others[:, None, 3:])
    if rounded and (decimals := re.search(r"[.,](\d{2,})\W*$", cell)):
        slack = np.maximum(slack, 0.5001 * 10.0 ** -len(decimals[1]) / (100 if "%" in cell else 1))
    close = np.abs(own[1:3, None] - others[:, None, 1:3]) <= slack
    if cell.isdecimal() and len(cell.lstrip("0")) > _KEPT_DIGITS:
        close &= slack > 0  # two such numbers may be one float
    return close.any(axis=(1, 2)) | (others[:, 0] == own[0])


def is_converted(cell: str, typed: str) -> bool:
    """Whether a spreadsheet may have made `cell` of `typed`: 5-Jan of 1-5, or 5.00% or 0.05 of 5%.

    Unlike `alike`, it keeps apart what a person may have meant to differ, such as 1-2 and 2-1.
    """
    own, other = reading(cell), reading(typed)
    if not (parts := _TWO_PARTS.fullmatch(typed)):
        signs = {c for c in cell + typed if c == "%" or unicodedata.category(c) == "Sc"}
        is_formatted = len(signs) == 1 or (not signs and "," in cell + typed)
        return is_formatted and own.first == own.second and math.isclose(own.first, other.first)
    if _MONTH.search(cell.casefold()) and own.text == other.text:
        return True
    days = _times(cell) if _DATE.fullmatch(cell) else []
    dates = [datetime.date.fromordinal(int(day) + _FIRST_DAY) for day, _ in days]
    meant = [(date.month, date.day) for date in dates]
    meant += [(date.month, date.year % 100) for date in dates if date.day == 1]
    return sorted(map(int, parts.groups())) in map(sorted, meant)


def may_be_cut(cell: str) -> bool:
    """Whether it is a whole number that looks as if a spreadsheet had zeroed its last digits."""
    return bool(re.fullmatch(rf"[1-9]\d{{{_KEPT_DIGITS - 1}}}0+", cell))


def as_shown(cell: str) -> str:
    """The cell as every spreadsheet can hold it."""
    return re.sub(ILLEGAL, " ", cell[:SHOWN_CHARACTERS]).strip()


@lru_cache(maxsize=2**16)
def reading(cell: str) -> Reading:
    with suppress(UnicodeError):  # Excel takes UTF-8 with no byte order mark for Windows-1252
        cell = cell.encode("cp1252").decode()
    text = " ".join(unicodedata.normalize("NFC", as_shown(cell)).casefold().lstrip("'").split())
    text = "" if text in _MISSING else text
    dated = _MONTH.sub(lambda name: str(_MONTHS.index(name[1]) + 1), text)
    if parts := _TWO_PARTS.fullmatch(dated):  # the ages 10-20 come back as Oct-20, and 1-9 as 9-Jan
        text = str(sorted(re.sub(r"^(19|20)(?=\d\d$)", "", n).zfill(2) for n in parts.groups()))
    values = (_numbers(text) or _times(dated)) if len(text) < 50 else []
    code = float(hash(text) >> 12)
    if not values:
        return Reading(code)
    (first, first_slack), (second, second_slack) = values[0], values[-1]
    return Reading(code, first, second, first_slack, second_slack)


def _numbers(text: str) -> list[tuple[float, float]]:
    bare = "".join(c for c in text if c != " " and unicodedata.category(c) != "Sc")
    bare, found = re.sub(r"^\((.*)\)$", r"-\1", bare), []
    for pattern in _NUMBERS.values():
        if (number := pattern.fullmatch(bare)) and (number[2] or number[3]):
            sign, whole, decimals, exponent, percent = number.groups("")
            whole = re.sub(r"\D", "", whole)
            power = int(exponent or 0) - 2 * len(percent)
            value = float(f"{sign}0{whole}.{decimals}e{power}")
            last_digit = 10.0 ** (power - len(decimals))
            if not (decimals or exponent):  # a whole number is only ever cut to 15 digits
                slack = 10.0 ** (len(whole) - _KEPT_DIGITS) - 1 if may_be_cut(whole) else 0
            else:
                slack = max(min(0.5001 * last_digit, _SIX_DIGITS * abs(value)), _NOISE * abs(value))
            found.append((value, slack))
    return found


def _times(text: str) -> list[tuple[float, float]]:
    days, time, slack = [0], 0.0, 0.0
    if date := _DATE.match(text):
        a, b, c = map(int, date.groups())
        year = c if c > 99 else c + (2000 if c < 30 else 1900)
        days, text = [], text[date.end() :]
        for parts in [(a, b, c)] if a > 31 else [(year, a, b), (year, b, a)]:
            with suppress(ValueError):
                days.append(datetime.date(*parts).toordinal() - _FIRST_DAY)
    if clock := _CLOCK.fullmatch(text):
        hour, minute, second, fraction, half, _ = clock.groups("")
        hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
        time = 3600 * hours + 60 * int(minute) + float(f"0{second}.{fraction[1:]}")
        slack = 0.001 if fraction else 0.999 if second else 59.999  # hidden parts are lost
    elif text or not date:
        return []
    return [(day + time / 86400, slack / 86400) for day in days]
