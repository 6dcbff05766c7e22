"""The key on each line of a sheet, which names a row of the table by its contents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.study.labelling.sheets import fingerprints

FORMAT = 1
_DIGITS = {"columns": 8, "content": 12, "name": 6, "label": 3, "line": 6}  # hexadecimal
_PATTERN = re.compile(
    rf"k{FORMAT}(?P<draw>[crx])-(?P<row>[0-9a-f]{{1,8}})-(?P<copies>[0-9a-f]{{1,8}})-"
    + "".join(f"(?P<{part}>[0-9a-f]{{{digits}}})" for part, digits in _DIGITS.items())
    + "z"  # dragged in a spreadsheet, a key that ends in a digit would count up
)


class Draw(Enum):
    """How a row came to be on a sheet."""

    CHOSEN = "c"
    RANDOM = "r"
    RECHECK = "x"


@dataclass(frozen=True)
class Key:
    """What was true of a row when its sheet was written. The last five are cut fingerprints."""

    draw: Draw
    row: int  # its position, which only decides between copies
    copies: int  # how many rows had its content, itself included
    columns: int  # the names of the columns that `content` covers
    content: int  # its cells, but for the label and the columns that only name or count the rows
    name: int  # its id or its cell in a column that counts the rows, or 0 if it has neither
    label: int  # the label that the sheet was written with
    line: int  # all the other cells of its line, which tells whether the sheet is untouched

    def __str__(self) -> str:
        prints = "".join(f"{getattr(self, part):0{digits}x}" for part, digits in _DIGITS.items())
        return f"k{FORMAT}{self.draw.value}-{self.row:x}-{self.copies:x}-{prints}z"


def parse_key(cell: str, where: str) -> Key:
    if found := _PATTERN.fullmatch(cell.lower()):
        parts = found.groupdict()
        return Key(Draw(parts.pop("draw")), **{part: int(text, 16) for part, text in parts.items()})
    if (version := re.match(r"k(\d{1,3})[a-z]-", cell.lower())) and int(version[1]) > FORMAT:
        raise SugarError(f"{where} was written by a newer release. Upgrade sugar to read it.")
    raise SugarError(
        f"{where}: the key {in_quotes(cell)} has been changed. Restore it, or empty the cell so "
        "that the row is found by its other cells."
    )


def cut(prints: fingerprints.Prints, part: str) -> fingerprints.Prints:
    """As much of each fingerprint as that part of a key holds."""
    return prints >> np.uint64(64 - 4 * _DIGITS[part])


def label_prints(labels: Sequence[str]) -> list[int]:
    return cut(fingerprints.of_strings(labels), "label").tolist()


def line_prints(names: Sequence[str], columns: Sequence[Sequence[str]]) -> list[int]:
    prints = fingerprints.of_strings([cell for cells in columns for cell in cells])
    parts = map(fingerprints.in_column, names, prints.reshape(len(names), -1))
    return cut(np.sum(list(parts), axis=0, dtype=np.uint64), "line").tolist()
