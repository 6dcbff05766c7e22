"""Deciding the kind of a column from its cells, or that it should be left out. No label is used."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.cells import durations, numbers, scripts, units, words
from sugar_cli.tables.cells.dates import Dates, from_serials
from sugar_cli.tables.cells.near_misses import near_miss
from sugar_cli.tables.files.arrow import as_text, is_numeric, is_readable
from sugar_cli.tables.files.source import Cells, is_id_name
from sugar_cli.tables.values import Column, Values, words_of

# Whether to keep, as categories, a column of words that would be left out as an id.
Keep: TypeAlias = Callable[[Values], bool]

_FEW_VALUES = 20  # more different numbers than this are measurements, and not levels
_FEW_CODES = 5  # such as 2WD and 4WD, which are no numbers with a unit
_ROWS_TO_TELL = 10  # in fewer rows, values may all differ by chance
_SAMPLE = 2000
_DAY = 86_400
_SERIALS = 18_264, 54_789  # Excel's numbers for 1950 and 2050
_DATE_NAME = re.compile(r"(?i:(?<![^\W_])(date|day|datetime|timestamp)(?![^\W_]))|[a-z]Date\b|_at$")


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str
    asked: bool = False
    doubt: str = ""  # a warning that this may not be what the user meant


@dataclass(frozen=True)
class Draft(Column):
    """A column of a training table. The parser adds what it learns of it, and makes a `Column`."""

    revision: int = 2
    doubt: str = ""


def kind_of(
    name: str, cells: Cells, declared: str | None, find_ids: bool, keep: Keep | None = None
) -> Column | LeftOut:
    """`declared` is the kind that the file states for the column, if it does.

    Without `find_ids`, as in a matrix whose columns have no names, numbers are just numbers.
    """
    if not is_readable(cells):
        return LeftOut(name, "it holds lists, bytes or another type that is not read")
    if declared != "category" and cells.null_count < len(cells):
        if pa.types.is_duration(cells.type):
            return Draft(name, duration="h:mm")
        if pa.types.is_temporal(cells.type):
            return Draft(name, "date")
    if is_numeric(cells) and declared != "category":
        return _of_numbers(name, numbers.stored(cells), find_ids)
    text = as_text(cells)
    gaps = words.is_gap(text)
    if declared == "date" and not gaps.all():
        return Draft(name, "date")
    if declared != "category" and (values := numbers.plain(text, gaps)) is not None:
        return _of_numbers(name, values, find_ids)
    if declared == "number":
        return Draft(name)

    tally = pc.value_counts(text.filter(~gaps))
    distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
    if _is_boolean(distinct, has_gaps=bool(gaps.any())):
        return Draft(name, "boolean")
    if declared == "category":
        return _of_words(name, text, may_be_text=False, find_ids=find_ids, keep=keep)
    if column := _of_dates(name, distinct, counts) or _of_amounts(name, distinct, counts):
        return column
    found = _of_words(name, text, may_be_text=True, find_ids=find_ids, keep=keep)
    return found if is_id_name(name) else _with_doubt(found, distinct, counts)


def _of_dates(name: str, distinct: Cells, counts: Integers) -> Draft | None:
    """Dates, times of day, or durations that are written like those."""
    dates = Dates(distinct)
    seconds = np.fmin(dates.seconds(True), dates.seconds(False))
    is_date = ~np.isnan(seconds)
    if pc.any(pc.match_substring(distinct, ":")).as_py():
        is_duration = ~np.isnan(durations.seconds(distinct))
        beyond_a_day = is_duration & ~(dates.is_time & (seconds <= _DAY))
        if beyond_a_day.any() and 2 * counts[is_duration].sum() > counts.sum():
            return Draft(name, duration=durations.short_clock(distinct))
    if (is_date & ~dates.is_time).sum() > 1:
        is_serial = ~np.isnan(from_serials(distinct, seconds[is_date]))
        if (is_date | is_serial).all():  # some cells of a sheet have lost their format
            return Draft(name, "date")
    many_dates = is_date.sum() > max(_FEW_VALUES, (~is_date).sum())
    return Draft(name, "date") if many_dates or 2 * counts[is_date].sum() >= counts.sum() else None


def _of_amounts(name: str, distinct: Cells, counts: Integers) -> Draft | None:
    """Numbers with any unit, or durations that name their units."""
    distinct = numbers.tidied(distinct)
    if not words.matches(distinct, f".*\\d.*|{numbers.INFINITE}").any():
        return None
    if _are_lettered(distinct):
        return None
    unit, mixed_units = _unit(distinct, counts)
    bare = numbers.bare(distinct, unit)
    is_number = numbers.is_number(bare)
    if is_number.all():
        return Draft(name, unit=unit)
    is_duration = ~np.isnan(durations.seconds(distinct))
    clear = len(distinct) > _FEW_CODES or words.matches(distinct, r"-?P.*T.*").any()
    if clear and (is_duration & ~is_number).any() and counts[is_duration].sum() > 0.9 * sum(counts):
        return Draft(name, duration="h:mm")
    if mixed_units or _is_meant_as_numbers(name, bare, is_number, counts):
        return Draft(name, unit=unit)
    return None


def _are_lettered(distinct: Cells) -> bool:
    """Whether they are codes such as 7A and 7B, whose letters count from A and are no units."""
    if not words.matches(distinct, r"\d+ ?[A-Za-z]").all():
        return False
    letters = set(pc.ascii_lower(pc.utf8_slice_codeunits(distinct, -1)).to_pylist())
    return letters >= {"a", "b"}


def _with_doubt(found: Draft | LeftOut, distinct: Cells, counts: Integers) -> Draft | LeftOut:
    """With a warning, if words or an id are nearly numbers or nearly dates."""
    few = len(distinct) <= max(_FEW_VALUES, counts.sum() / 20)
    if (few and isinstance(found, Draft) and found.kind == "category") or len(distinct) < 2:
        return found
    step = 1 + len(distinct) // _SAMPLE
    near = near_miss(distinct[::step].to_pylist(), counts[::step])
    if not near or _are_lettered(distinct):
        return found
    taken = "left out as an id"
    if isinstance(found, Draft):
        taken = "read as free text" if found.kind == "text" else "read as categories"
    found = replace(
        found,
        doubt=f"The column {in_quotes(found.name)} is {taken}, though it looks like {near.kind}: "
        f"cells such as {in_quotes(near.example)} cannot be read as such. If they are "
        f"{near.kind}, {near.advice}.",
    )
    if isinstance(found, LeftOut):
        reason = f"it looks like {near.kind}, but {in_quotes(near.example)} cannot be read as such"
        return replace(found, reason=reason)
    return found


def _of_numbers(name: str, values: Floats, find_ids: bool) -> Draft | LeftOut:
    filled = values[~np.isnan(values)]
    if not len(filled):
        return LeftOut(name, "it is empty")
    if find_ids and len(filled) > 5 and np.isfinite(filled).all() and (filled % 1 == 0).all():
        if filled[0] in (0, 1) and (np.diff(filled) == 1).all():
            return LeftOut(name, "it counts the rows")
        if is_id_name(name) and _nearly_all_differ(len(np.unique(filled)), len(filled)):
            return LeftOut(name, "it is an id")
        # As in 20240131, or with a time, 20240131093000.
        if any(filled.min() > 1900 * n and filled.max() < 2100 * n for n in (1e4, 1e8, 1e10)):
            dates = Dates(as_text(pa.array(np.unique(filled).astype(np.int64))))
            if not np.isnan(dates.seconds(True)).any():
                return Draft(name, "date")
    if _DATE_NAME.search(name) and _SERIALS[0] <= filled.min() < filled.max() <= _SERIALS[1]:
        doubt = f"The numbers in {in_quotes(name)} are read as dates, as Excel counts them in days."
        return Draft(name, "date", doubt=f"{doubt} If they are not dates, rename the column.")
    return Draft(name)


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
    step = 1 + len(distinct) // _SAMPLE
    tally = units.tally(distinct[::step], counts[::step])
    rows, others = tally.total(), tally.pop(None, 0)
    without = tally.pop("", 0)
    if not tally:
        return "", False
    [(found, count)] = tally.most_common(1)
    unit = str(found)
    is_symbol = units.has_symbol(unit)
    mixed = len(distinct) > _FEW_VALUES and len(tally) <= 3
    mixed &= others < rows / 10 and (is_symbol or " " not in unit)  # unlike "3 days ago"
    if (is_symbol and count > rows / 2) or (
        len(distinct) > _FEW_CODES and rows - count <= max(1, rows / 10)
    ):
        return unit, mixed and len(tally) > 1
    return unit if mixed and count > without else "", mixed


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


def _of_words(
    name: str, text: Cells, may_be_text: bool, find_ids: bool, keep: Keep | None
) -> Draft | LeftOut:
    category = Draft(name, "category")
    keys, raw = words.keys_and_cells(text, category)
    counts = Counter(keys.tolist())
    if len(counts) == 1:
        return LeftOut(name, "it is the same in every row" if keys[0] else "it is empty")
    rows = len(keys) - counts.pop("", 0)
    varied = len(counts) > rows / 2 and rows >= _ROWS_TO_TELL
    if may_be_text and (varied or len(counts) > _FEW_VALUES):
        sample = keys[keys != ""][:: max(1, rows // _SAMPLE)].tolist()
        length = scripts.mean_words(sample)
        if length >= 3 or (varied and (length >= 2 or scripts.are_unspaced(sample))):
            texts = scripts.with_word_breaks(sample)
            texts_with = Counter(word for key in texts for word in set(words_of(key)))
            if any(1 < n < len(sample) for n in texts_with.values()):  # unlike "Customer 17"
                return Draft(name, "text")
    # In a column that is mostly gaps, having a value at all may tell the class.
    if find_ids and _nearly_all_differ(len(counts), len(keys)):
        column = Values((category,), np.empty((len(keys), 0)), keys[:, None], raw[:, None])
        if not (keep and keep(column)):
            return LeftOut(name, "it is an id: nearly every row has another value")
    return category
