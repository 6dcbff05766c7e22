"""Keeping text in a CSV file from being run as a spreadsheet formula."""

import re

PLAIN_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
# Leading apostrophes count too, or `unguard` could not tell a typed one from an added one.
FORMULA_START = r"'*[=+\-@\t\r]"


def guard(text: str) -> str:
    """Put an apostrophe before text that starts like a formula. Plain numbers are left alone."""
    if re.match(FORMULA_START, text) and not re.fullmatch(PLAIN_NUMBER, text):
        return f"'{text}"
    return text


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if guard(cell[1:]) == cell else cell
