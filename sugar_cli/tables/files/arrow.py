"""Columns of cells, which are Arrow arrays of whatever type the file or the DataFrame has."""

from collections.abc import Sequence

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
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    elif pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.timestamp(cells.type.unit))  # in UTC
    return pc.utf8_trim_whitespace(cells.cast(pa.large_string())).fill_null("")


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
