"""Telling a column of classes from one of measurements, ids or free text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from sugar_cli.tables.class_names import visible_form
from sugar_cli.tables.values import words_of

_FEW_CLASSES = 21  # as many as a rating from 0 to 10 in half points has
_NEARLY_ALL = 0.9
_LONGEST_NAME = 8  # in words
_SPARSEST_CODES = 6  # labels may have met only one in this many of the classes
_NUMBER = r"[+-]?(?:\d{1,3}(?:[.,]\d{3}){1,9}|\d{0,30})[.,]?\d{0,30}(?<=\d)(?:[eE][+-]?\d\d?)?"
_QUANTITY = re.compile(rf"([^\w.,+-]{{0,3}})({_NUMBER})(\D{{0,8}})")  # as in $5 or 5 kg
_MILLION = 10**6


def what_else(classes: Sequence[str], labelled: int, rows: int) -> str | None:
    """What the values look like, if not classes. Of all the `rows`, `labelled` have one."""
    count, numbers = len(classes), _millionths(classes)
    if len(numbers) >= _NEARLY_ALL * count and _are_measured(numbers, labelled):
        return "a continuous measurement"
    if count <= _FEW_CLASSES or count < _NEARLY_ALL * labelled:
        return None
    if median(len(words_of(name)) for name in classes) > _LONGEST_NAME:
        return "free text"
    # Many classes may each have one label so far, but then other rows are waiting for theirs.
    return "an id" if labelled >= _NEARLY_ALL * rows else None


def _millionths(classes: Sequence[str]) -> list[int]:
    """The values that are numbers with the most common unit or currency, or with none."""
    found = [match for name in classes if (match := _QUANTITY.fullmatch(visible_form(name)))]
    units = Counter((match[1], match[3]) for match in found).most_common(1)
    numbers = []
    for match in found:
        # The last mark is the decimal one. If that is wrong, the values are still no codes.
        digits = re.sub(r"\.(?=.*\.)", "", match[2].replace(",", "."))
        if (match[1], match[3]) == units[0][0]:
            numbers.append(round(float(digits) * _MILLION))
    return numbers


def _are_measured(millionths: list[int], labelled: int) -> bool:
    count, low, high = len(millionths), min(millionths), max(millionths)
    step = math.gcd(*(number - low for number in millionths))
    levels = (high - low) // step + 1 if step else math.inf  # of the even scale that holds them all
    if any(number % _MILLION for number in millionths) or not step:
        return levels > _FEW_CLASSES and count > min(_FEW_CLASSES, max(4, labelled / 2))
    is_series = step <= 10 * _MILLION and count >= _NEARLY_ALL * levels  # 1010, 1020, 1030
    if is_series or count <= max(_FEW_CLASSES, labelled / 3):
        return False
    # Codes count up from about 0, and the lowest one seen is a few gaps from there at most.
    gap = (high - low) / count
    return not (-_MILLION <= low <= _MILLION + 5 * gap and gap <= _SPARSEST_CODES * _MILLION)
