"""Columns of cells, which are Arrow arrays of whatever type the file or the DataFrame has."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.tables.files.source import Cells

_MANY_ROWS = 100_000


def is_numeric(cells: Cells) -> bool:
    """Whether the file stores numbers here, so that there is no spelling to read."""
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration
    return any(is_kind(cells.type) for is_kind in kinds)


def is_readable(cells: Cells) -> bool:
    kinds = pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary
    if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return False
    return not any(is_kind(cells.type) for is_kind in kinds)


def as_text(cells: Cells) -> Cells:
    """Cells of any type as they would be typed, with "" for a missing value."""
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary).take(cells.indices).fill_null("")
    if not is_readable(cells):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()])
    elif pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    elif pa.types.is_floating(cells.type):
        cells = _float_text(pc.if_else(pc.is_nan(cells), None, cells))
    elif pa.types.is_timestamp(cells.type) and cells.type.tz:
        cells = _zoned_text(cells)
    elif pa.types.is_duration(cells.type):
        seconds = cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        cells = pa.array(map(duration_text, seconds.tolist()), pa.large_string())
    return pc.utf8_trim_whitespace(cells.cast(pa.large_string())).fill_null("")


def duration_text(seconds: float) -> str:
    """As in 26:03:04.5, and "" for NaN."""
    if math.isnan(seconds):
        return ""
    whole, fraction = f"{abs(seconds):.9f}".split(".")
    minutes, rest = divmod(int(whole), 60)
    text = f"{minutes // 60}:{minutes % 60:02}:{rest:02}.{fraction[: max(0, 15 - len(whole))]}"
    return "-" * (seconds < 0) + text.rstrip("0").removesuffix(".")


def _float_text(cells: Cells) -> Cells:
    """Whole numbers in full: they may be long codes, which a gap has turned into floats."""
    text = cells.cast(pa.large_string())
    if cells.type != pa.float64():
        return text
    whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
    return pc.coalesce(pc.if_else(whole, cells, None).cast(pa.int64()).cast(text.type), text)


def _zoned_text(cells: Cells) -> Cells:
    """The local time with its offset. Unlike Arrow, pandas knows the zones on Windows too."""
    utc = cells.cast(pa.timestamp(cells.type.unit))
    try:
        local = pa.array(cells.to_pandas().dt.tz_localize(None), utc.type)
    except (ValueError, OverflowError, LookupError, NotImplementedError):
        local = utc  # the zone is unknown, or its rules do not reach so far
    east = pc.minutes_between(utc, local).fill_null(0).dictionary_encode()
    offsets = [
        f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
        for minutes in east.dictionary.to_pylist()
    ]
    ends = pa.array(offsets, pa.string()).take(east.indices)
    return pc.binary_join_element_wise(local.cast(pa.string()), ends, "")


def release_memory(rows: int) -> None:
    """Arrow keeps the memory that it frees, which for a long table can double the peak."""
    if rows >= _MANY_ROWS:
        pa.default_memory_pool().release_unused()


def joined(parts: Sequence[Cells]) -> Cells:
    """One column from its parts."""
    if len(parts) == 1:
        return parts[0]
    if pa.types.is_dictionary(parts[0].type) or pa.types.is_string(parts[0].type):
        parts = list(map(as_text, parts))  # Arrow's plain strings hold at most 2 GiB
    return pa.concat_arrays(parts)
