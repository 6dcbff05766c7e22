"""Spelling out whole columns as text, for the files that we write."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.tables.files.source import Cells

_POWERS = np.array([float(f"1e{power}") for power in range(-300, 301)])
_EXPONENTS = pa.array([f"e{power:+03}" for power in range(-300, 301)], pa.large_string())
_TINY = 1e-280  # smaller numbers are written as 0


def literal(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def spelled(cells: Cells, digits: int | None = None) -> Cells:
    """A missing value is empty. With `digits`, a fraction is spelled as by `%.{digits}g`."""
    if digits and pa.types.is_floating(cells.type):
        return _rounded(cells, digits)
    return cells.cast(pa.large_string()).fill_null("")


def _rounded(cells: Cells, digits: int) -> Cells:
    """Arrow spells a number by its shortest digits, so it is enough to round it first."""
    values = cells.to_numpy(zero_copy_only=False).astype(np.float64)
    values[np.abs(values) < _TINY] = 0
    usual = np.isfinite(values) & (values != 0)
    exponent = np.floor(np.log10(np.abs(np.where(usual, values, 1)))).astype(np.int64)
    whole = np.rint(values * _POWERS[300 + digits - 1 - exponent])
    carried = np.abs(whole) == 10**digits
    whole[carried] /= 10
    exponent += carried
    scientific = (exponent < -4) | (exponent >= digits)
    decimals = digits - 1 - np.where(scientific, 0, exponent)
    text = spelled(pa.array(whole / _POWERS[300 + decimals], from_pandas=True))
    if not scientific.any():
        return text
    endings = _EXPONENTS.take(pa.array(300 + exponent, mask=~scientific)).fill_null("")
    return pc.binary_join_element_wise(text, endings, literal(""))


def concatenated(lines: Cells, ending: str) -> bytes:
    """The lines as UTF-8, each followed by `ending`."""
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    joined = pc.binary_join(whole, literal(ending))[0].as_buffer().to_pybytes()
    return joined + ending.encode() if len(lines) else b""
