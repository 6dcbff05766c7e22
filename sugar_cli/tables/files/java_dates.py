"""Dates in a format of Java's SimpleDateFormat, which is how an ARFF file declares them."""

import re
from datetime import datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LAST_SHORT_YEAR = 68  # as in every other format. Java's own limit moves with the day's date.
_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.")
_SAME_AS = str.maketrans("YLzX", "yMZZ")
_NUMBERS = "yMdDHkKhmsSuF"
_WORDS = {
    "M": f"(?:{'|'.join(_MONTHS)})[a-z]*",
    "E": r"[^\W\d]+",
    "G": "AD",
    "a": "[ap]m",
    "Z": r"[a-z ]*[-+]\d\d?(?::?\d\d)?|[a-z][a-z ]*",
}


class DateFormat:
    """It raises ValueError for a `pattern` that has a letter twice, or one that is not read."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        parts = [
            found[0].translate(_SAME_AS) if found[1] else found[0]
            for found in _PART.finditer(pattern)
        ]
        self.short_year = "yy" in parts or "y" in parts
        try:
            self._shape = re.compile("".join(map(_shape, parts, [*parts[1:], " "])), re.IGNORECASE)
        except (KeyError, re.error) as error:
            raise ValueError(pattern) from error

    def iso(self, text: str) -> str:
        """The local time with its offset, if it has one. It raises ValueError for a misfit."""
        if not (found := self._shape.fullmatch(text)):
            raise ValueError(text)
        parts = found.groupdict()
        numbers = {letter: int(part) for letter, part in parts.items() if part.isdecimal()}
        year = numbers.get("y", 1970)
        if self.short_year and len(parts["y"]) == 2:
            year += 1900 if year > _LAST_SHORT_YEAR else 2000
        month = (
            numbers["M"] if "M" in numbers else _MONTHS.index(parts.get("M", "jan")[:3].lower()) + 1
        )
        hour = numbers.get("H", numbers.get("k", 0) % 24)
        if "h" in numbers or "K" in numbers:
            hour = numbers.get("h", numbers.get("K", 0))
            if "a" in parts:
                hour = hour % 12 + 12 * (parts["a"].lower() == "pm")
        # To Java, S counts milliseconds. Other programs write it for any digits of a fraction.
        microseconds = int(parts.get("S", "0").zfill(3).ljust(6, "0")[:6])
        clock = hour, numbers.get("m", 0), numbers.get("s", 0), microseconds
        moment = datetime(year, month, numbers.get("d", 1), *clock)
        if "D" in numbers and "M" not in parts:
            moment += timedelta(numbers["D"] - 1)
        elif "D" in numbers:  # a common slip for d
            moment = moment.replace(day=numbers["D"])
        is_time = parts.keys().isdisjoint("yMdD")
        return (moment.time() if is_time else moment).isoformat() + _offset(parts.get("Z", ""))


def _is_number(part: str) -> bool:
    return part[0] in _NUMBERS and not part.startswith("MMM")


def _shape(part: str, following: str) -> str:
    if _is_number(part):  # its width counts only where no mark sets it off from the next
        digits = len(part) if _is_number(following) else "1,9"
        return rf"(?P<{part[0]}>\d{{{digits}}})"
    if part[0].isascii() and part[0].isalpha():
        return f"(?P<{part[0]}>{_WORDS[part[0]]})"
    if part.startswith("'"):
        return re.escape(part[1:-1].replace("''", "'") or "'")
    return " +" if part == " " else re.escape(part)


def _offset(zone: str) -> str:
    """A zone's name gives none, since CST alone has three meanings."""
    if found := re.search(r"([-+])(\d\d?):?(\d\d)?$", zone):
        return f"{found[1]}{int(found[2]):02}:{found[3] or '00'}"
    return ""
