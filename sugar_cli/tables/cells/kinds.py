"""Deciding the kind of a column from its cells, or that it should be left out. No label is used."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.tables.cells import numbers, words
from sugar_cli.tables.cells.dates import Dates
from sugar_cli.tables.files.arrow import as_text, is_numeric, is_readable
from sugar_cli.tables.files.source import Cells, is_id_name
from sugar_cli.tables.values import UNSPACED, Column, words_of

_FEW_VALUES = 20  # more different numbers than this are measurements, and not levels
_FEW_CODES = 5  # such as 2WD and 4WD, which are no numbers with a unit
_ROWS_TO_TELL = 10  # in fewer rows, values may all differ by chance
_SAMPLE = 2000
_SPACED_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]+")


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str
    asked: bool = False


def kind_of(name: str, cells: Cells, declared: str | None, find_ids: bool) -> Column | LeftOut:
    """`declared` is the kind that the file states for the column, if it does.

    Without `find_ids`, as in a matrix whose columns have no names, numbers are just numbers.
    """
    if not is_readable(cells):
        return LeftOut(name, "it holds lists, bytes or another type that is not read")
    if is_numeric(cells) and declared != "category":
        return _of_numbers(name, numbers.stored(cells), find_ids)
    text = as_text(cells)
    gaps = words.is_gap(text)
    if declared != "category" and (values := numbers.plain(text, gaps)) is not None:
        return _of_numbers(name, values, find_ids)
    if declared == "number":
        return Column(name)

    tally = pc.value_counts(text.filter(~gaps))
    distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
    if _is_boolean(distinct, has_gaps=bool(gaps.any())):
        return Column(name, "boolean")
    if declared != "category":
        dates = Dates(distinct)
        is_date = ~(np.isnan(dates.seconds(True)) & np.isnan(dates.seconds(False)))
        many_dates = is_date.sum() > max(_FEW_VALUES, (~is_date).sum())
        if many_dates or 2 * counts[is_date].sum() >= counts.sum():
            return Column(name, "date")
        unit, mixed_units = _unit(distinct, counts)
        bare = numbers.bare(distinct, unit)
        is_number = numbers.is_number(bare)
        if is_number.all() or mixed_units or _is_meant_as_numbers(name, bare, is_number, counts):
            return Column(name, unit=unit)
    return _of_words(name, text, may_be_text=declared != "category", find_ids=find_ids)


def _of_numbers(name: str, values: Floats, find_ids: bool) -> Column | LeftOut:
    filled = values[~np.isnan(values)]
    if not len(filled):
        return LeftOut(name, "it is empty")
    if find_ids and len(filled) > 5 and np.isfinite(filled).all() and (filled % 1 == 0).all():
        if filled[0] in (0, 1) and (np.diff(filled) == 1).all():
            return LeftOut(name, "it counts the rows")
        if is_id_name(name) and _nearly_all_differ(len(np.unique(filled)), len(filled)):
            return LeftOut(name, "it is an id")
        if filled.min() > 1900_00_00 and filled.max() < 2100_00_00:
            dates = Dates(as_text(pa.array(np.unique(filled).astype(np.int64))))
            if not np.isnan(dates.seconds(True)).any():
                return Column(name, "date")
    return Column(name)


def _nearly_all_differ(distinct: int, rows: int) -> bool:
    return rows >= _ROWS_TO_TELL and distinct >= 0.9 * rows


def _is_boolean(distinct: Cells, has_gaps: bool) -> bool:
    if not 0 < len(distinct) <= _FEW_VALUES:
        return False
    found = set(pc.ascii_lower(distinct).to_pylist())
    letters = found.difference(*words.TRUTH_WORDS, *words.TRUTH_DIGITS)
    if len(set(words.truths(distinct))) == 1:
        # "yes" and "none" are two categories, and f alone may mean female.
        return not (letters or has_gaps)
    return any(letters <= set(pair) for pair in words.TRUTH_LETTERS)  # but f and n are codes


def _unit(distinct: Cells, counts: Integers) -> tuple[str, bool]:
    """The unit that nearly all numbers have, and whether they are measurements in several."""
    units: Counter[str | None] = Counter()
    for cell, count in zip(distinct[:_SAMPLE].to_pylist(), counts, strict=False):
        units[numbers.unit_of(cell)] += count
    rows, others = units.total(), units.pop(None, 0)
    without = units.pop("", 0)
    if not units:
        return "", False
    [(unit, count)] = units.most_common(1)
    if not str(unit).isalpha() and count > rows / 2:
        return str(unit), False
    if len(distinct) > _FEW_CODES and rows - count <= max(1, rows / 10):
        return str(unit), False
    mixed = len(distinct) > _FEW_VALUES and len(units) <= 3 and others < rows / 10
    return str(unit) if mixed and count > without else "", mixed


def _is_meant_as_numbers(name: str, distinct: Cells, is_number: Booleans, counts: Integers) -> bool:
    """Whether the cells that are not numbers are mistakes, and not categories like the others."""
    good, odd = counts[is_number], counts[~is_number]
    fractions = (is_number & words.matches(distinct, r".*[.,]\d*[1-9]\d*")).any()
    if fractions and len(good) > max(_FEW_VALUES, len(odd)):
        return True
    if good.sum() < odd.sum():
        return False
    are_levels = len(good) <= _FEW_VALUES and odd.max() > 2  # 1, 2, 3 and "4 or more"
    share = odd.sum() / counts.sum()
    are_codes = len(odd) > 2 and share > (0.05 if len(odd) > 5 else 0.15)  # 113803 and "PC 17599"
    return bool(fractions) or not (are_levels or are_codes or is_id_name(name))


def _of_words(name: str, text: Cells, may_be_text: bool, find_ids: bool) -> Column | LeftOut:
    keys = words.category_keys(text)
    counts = Counter(keys.tolist())
    if len(counts) == 1:
        return LeftOut(name, "it is the same in every row" if keys[0] else "it is empty")
    rows = len(keys) - counts.pop("", 0)
    sample = keys[keys != ""][:: max(1, rows // _SAMPLE)]
    length = np.mean([len(_SPACED_WORD.findall(key)) for key in sample])
    varied = len(counts) > rows / 2 and rows >= _ROWS_TO_TELL
    if may_be_text and length >= 2 and (varied or (length >= 3 and len(counts) > _FEW_VALUES)):
        texts_with = Counter(word for key in sample for word in set(words_of(key)))
        if any(1 < count < len(sample) for count in texts_with.values()):  # unlike "Customer 17"
            return Column(name, "text")
    # In a column that is mostly gaps, having a value at all may tell the class.
    if find_ids and _nearly_all_differ(len(counts), len(keys)):
        return LeftOut(name, "it is an id: nearly every row has another value")
    return Column(name, "category")
