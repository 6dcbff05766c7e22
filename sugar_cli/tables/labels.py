"""From a column of text to class numbers. An empty cell is a row with no label."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.source import name_key, quoted

MAX_CLASSES = 1000
UNLABELLED = -1
_PLACEHOLDERS = {"-1", "na", "n/a", "nan", "null", "?", "-"}


def number_classes(cells: Sequence[str], column: str) -> tuple[tuple[str, ...], Integers]:
    """The classes in order, and each row's number. `column` says where they are, for a message."""
    classes = tuple(sorted(set(cells) - {""}))
    if not classes:
        raise SugarError(f"{column} is empty in every row. Label some rows of each class.")
    if len(classes) == 1:
        raise SugarError(
            f"{column} has only one class, {quoted(classes)}. Label rows of two classes or more."
        )
    if len(classes) > MAX_CLASSES:
        raise SugarError(
            f"{column} has {len(classes):,} different values, past the limit of {MAX_CLASSES:,} "
            "classes. A label must be a class, not a measurement or an identifier."
        )
    numbers = {name: number for number, name in enumerate(classes)} | {"": UNLABELLED}
    return classes, np.array([numbers[cell] for cell in cells], np.int64)


def doubts_about(classes: Sequence[str]) -> list[str]:
    """Classes that may not have been meant as such. They are still taken as typed."""
    doubts = [
        f"{name!r} is taken as a class. To leave a row unlabelled, leave its cell empty "
        "(in an array, NaN or empty text)."
        for name in classes
        if name_key(name) in _PLACEHOLDERS
    ]
    spellings = Counter(map(_spelling, classes))
    if alike := [name for name in classes if spellings[_spelling(name)] > 1]:
        doubts.append(f"{quoted(alike)} are taken as different classes, as they are typed.")
    return doubts


def _spelling(name: str) -> str:
    """pandas writes the class 1 as 1.0 in a column with gaps, and as 1 in a full one."""
    return re.sub(r"(?<=\d)[.,]0+$", "", name_key(name))
