"""Deciding the kind of a column from its cells, or that it should be left out. No label is used."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.tables.cells import numbers, words
from sugar_cli.tables.cells.dates import Dates
from sugar_cli.tables.files.arrow import as_text, is_numeric, is_readable
from sugar_cli.tables.files.source import Cells, is_id_name
from sugar_cli.tables.values import UNSPACED, Column

_FEW_VALUES = 20  # more different numbers than this are measurements, and not levels
_ROWS_TO_TELL = 10  # in fewer rows, values may all differ by chance
_SAMPLE = 2000
_SPACED_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]+")


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str
    asked: bool = False


def kind_of(name: str, cells: Cells, declared: str | None, find_ids: bool) -> Column | LeftOut:
    """`declared` is the kind that the file states for the column, if it does."""
    if not is_readable(cells):
        return LeftOut(name, "it holds lists or bytes")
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
    if _is_boolean(distinct):
        return Column(name, "boolean")
    if declared != "category":
        dates = Dates(distinct)
        is_date = ~(np.isnan(dates.seconds(True)) & np.isnan(dates.seconds(False)))
        if 2 * counts[is_date].sum() >= counts.sum():
            return Column(name, "date")
        unit, mixed_units = _unit(distinct, counts)
        bare = numbers.bare(distinct, unit)
        is_number = numbers.is_number(bare)
        if is_number.all() or (
            not is_id_name(name) and (mixed_units or _is_meant_as_numbers(bare, is_number, counts))
        ):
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
    return Column(name)


def _nearly_all_differ(distinct: int, rows: int) -> bool:
    return rows >= _ROWS_TO_TELL and distinct >= 0.9 * rows


def _is_boolean(distinct: Cells) -> bool:
    if not 0 < len(distinct) <= _FEW_VALUES:
        return False
    found = set(pc.ascii_lower(distinct).to_pylist())
    letters = found.difference(*words.TRUTH_WORDS, *words.TRUTH_DIGITS)
    # Letters are also codes: f alone may mean female, and f and n two colours.
    return not letters or any(
        letters <= set(pair) and len(set(words.truths(distinct))) == 2
        for pair in words.TRUTH_LETTERS
    )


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
    if count > rows / 2 and (rows - count <= max(1, rows / 10) or not str(unit).isalpha()):
        return str(unit), False
    mixed = len(distinct) > _FEW_VALUES and len(units) <= 3 and others < rows / 10
    return str(unit) if mixed and count > without else "", mixed


def _is_meant_as_numbers(distinct: Cells, is_number: Booleans, counts: Integers) -> bool:
    """Whether the cells that are not numbers are mistakes, and not categories like the others."""
    good, odd = counts[is_number], counts[~is_number]
    fractions = (is_number & words.matches(distinct, r".*[.,]\d*[1-9]\d*")).any()
    if fractions and len(good) > max(_FEW_VALUES, len(odd)):
        return True
    if good.sum() < odd.sum():
        return False
    are_levels = len(good) <= _FEW_VALUES and odd.max() > 2  # 1, 2, 3 and "4 or more"
    are_codes = len(odd) > 5 and odd.sum() > counts.sum() / 20  # 113803 and "PC 17599"
    return bool(fractions) or not (are_levels or are_codes)


def _of_words(name: str, text: Cells, may_be_text: bool, find_ids: bool) -> Column | LeftOut:
    keys = words.category_keys(text)
    counts = Counter(keys.tolist())
    if len(counts) == 1:
        return LeftOut(name, "it is the same in every row" if keys[0] else "it is empty")
    rows = len(keys) - counts.pop("", 0)
    sample = keys[keys != ""][:: max(1, rows // _SAMPLE)]
    length = np.mean([len(_SPACED_WORD.findall(key)) for key in sample])
    varied = len(counts) > rows / 2 and rows >= _ROWS_TO_TELL
    if may_be_text and length >= 2 and (varied or (length >= 4 and len(counts) > _FEW_VALUES)):
        return Column(name, "text")
    # In a column that is mostly gaps, having a value at all may tell the class.
    if find_ids and _nearly_all_differ(len(counts), len(keys)):
        return LeftOut(name, "it is an id: nearly every row has another value")
    return Column(name, "category")
