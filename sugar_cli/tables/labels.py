"""From a column of text to class numbers. An empty cell is a row with no label."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.layout import is_number
from sugar_cli.tables.files.source import name_key, quoted

MAX_CLASSES = 1000
UNLABELLED = -1
_PLACEHOLDERS = {"-1", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-"}
_MANY_CLASSES = 10


def without_marks(cells: list[str], marks: Collection[str]) -> list[str]:
    """`cells`, with an empty one for each of the `marks` that mean "no label"."""
    keys = {_whole_number(mark.strip()) for mark in marks}
    marked = {cell for cell in set(cells) if _whole_number(cell) in keys}
    return ["" if cell in marked else cell for cell in cells]


def number_classes(
    cells: Sequence[str], column: str, many_classes: bool = False
) -> tuple[tuple[str, ...], Integers]:
    """The classes in order, and each row's number. `column` says where they are, for a message.

    `many_classes` insists that the values are classes, even if they look like measurements or ids.
    """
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


def doubts_about(classes: Sequence[str], labels: Integers, option: str) -> list[str]:
    """Warnings of classes that may not have been meant as such. They are still taken as typed.

    `option` is how the user marks a value as no label, with {} for the value.
    """
    doubts = [
        f"{name!r} is taken as a class. If it means that a row has no label, add "
        f"{option.format(shlex.quote(name))}."
        for name in classes
        if spelling(name) in _PLACEHOLDERS
    ]
    spellings = Counter(map(spelling, classes))
    if alike := [name for name in classes if spellings[spelling(name)] > 1]:
        doubts.append(f"{quoted(alike)} are taken as different classes, as they are typed.")
    if looks := _not_like_classes(classes, labelled := int((labels != UNLABELLED).sum())):
        doubts.append(
            f"The label looks like {looks}: it has {len(classes):,} different values in "
            f"{labelled:,} rows, and each is taken as a class. sugar predicts classes, so group "
            "the values into a few first."
        )
    return doubts


def _not_like_classes(classes: Sequence[str], labelled: int) -> str | None:
    if len(classes) <= _MANY_CLASSES:
        return None
    numbers = [_whole_number(name) for name in classes if is_number(name)]
    if len(numbers) < 0.9 * len(classes):
        return "an id or free text" if len(classes) > max(50, 0.9 * labelled) else None
    has_fractions = any(re.search("[.,]", number) for number in numbers)
    return "a measurement" if has_fractions or len(classes) > max(20, labelled / 3) else None


def spelling(name: str) -> str:
    """What is left of a name once its letter case and any .0 are ignored."""
    return _whole_number(name_key(name))


def _whole_number(name: str) -> str:
    """pandas writes the class 1 as 1.0 in a column with gaps, and as 1 in a full one."""
    return re.sub(r"(?<=\d)[.,]0+$", "", name)
