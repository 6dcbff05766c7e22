"""Keeping text in a CSV file from being run as a spreadsheet formula."""

import re

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# Leading apostrophes count too, or `unguard` could not tell a typed one from an added one.
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


def guard(text: str) -> str:
    """Put an apostrophe before text that starts like a formula. Plain numbers are left alone."""
    if _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if guard(cell[1:]) == cell else cell
