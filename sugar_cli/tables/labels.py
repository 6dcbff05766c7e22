"""From a column of text to class numbers. An empty cell is a row with no label."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.class_names import slips, usual_spellings, visible_form
from sugar_cli.tables.files.source import quoted
from sugar_cli.tables.not_classes import what_else

MAX_CLASSES = 1000
UNLABELLED = -1
_PLACEHOLDERS = {"-1", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-"}


def without_marks(cells: list[str], marks: Collection[str]) -> list[str]:
    """`cells`, with an empty one for each of the `marks` that mean "no label"."""
    keys = {_whole_number(visible_form(mark)) for mark in ("", *marks)}
    marked = {cell for cell in set(cells) if _whole_number(visible_form(cell)) in keys}
    return ["" if cell in marked else cell for cell in cells]


def number_classes(
    cells: Sequence[str],
    column: str,
    many_classes: bool = False,
    option: str = "--many-classes",
) -> tuple[tuple[str, ...], Integers]:
    """The classes in order, and each row's number. `column` says where they are, for a message.

    `many_classes` insists that the values are classes, even if they look like measurements or ids.
    `option` is how the user says so.
    """
    usual = usual_spellings(cells)
    classes = tuple(sorted(set(usual.values()) - {""}))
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
    labels = np.array([numbers[usual[cell]] for cell in cells], np.int64)
    if not many_classes:
        require_classes(classes, int((labels != UNLABELLED).sum()), len(labels), column, option)
    return classes, labels


def require_classes(
    classes: Sequence[str], labelled: int, rows: int, column: str, option: str
) -> None:
    """Refuses measurements, ids and free text. Of all the `rows`, `labelled` have a value."""
    if looks := what_else(classes, labelled, rows):
        raise SugarError(
            f"{column} looks like {looks}: it has {len(classes):,} different values in "
            f"{labelled:,} labels. sugar predicts classes, so choose another label, or group the "
            f"values into a few classes. If each value really is a class, add {option}."
        )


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
    return doubts + doubts_about_spelling(classes, labels)


def doubts_about_spelling(classes: Sequence[str], labels: Integers) -> list[str]:
    """Warnings of classes that may be one class, typed in two ways."""
    doubts, spellings = [], Counter(map(spelling, classes))
    if alike := [name for name in classes if spellings[spelling(name)] > 1]:
        doubts.append(f"{quoted(alike)} are taken as different classes, as they are typed.")
    sizes = np.bincount(labels[labels != UNLABELLED], minlength=len(classes)).tolist()
    counts = dict(zip(classes, sizes, strict=False))
    return doubts + [
        f"The class {in_quotes(name)} has only {counts[name]:,} "
        f"label{'s' * (counts[name] != 1)}, and resembles {in_quotes(meant)}, which has "
        f"{counts[meant]:,}. If it is a typing mistake, correct it."
        for name, meant in slips(counts)
    ]


def spelling(name: str) -> str:
    """What is left of a name once its Unicode form, its letter case and any .0 are ignored."""
    return _whole_number(visible_form(name).casefold())


def _whole_number(name: str) -> str:
    """pandas writes the class 1 as 1.0 in a column with gaps, and as 1 in a full one."""
    return re.sub(r"(?<=\d)[.,]0+$", "", name)
