"""NumPy files: an .npy matrix, or an .npz of one matrix and any vectors with a value a row.

The matrix's columns are named 1, 2, 3 and so on, and each vector by its name in the archive.
"""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.source import Block, Source, block_rows, check_unpacked, quoted

# What NumPy and zipfile raise between them for a file that is not what it claims to be.
UNREADABLE = (
    ValueError,
    EOFError,
    MemoryError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


class ArraySource(Source):
    named = False
    place = "row"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        arrays = _load(path)
        self.matrix = _matrix(path, arrays)
        vectors = {name: v for name, v in arrays.items() if v.shape == (len(self.matrix),)}
        self.vectors = list(vectors.values())
        self.usual = list(range(self.matrix.shape[1]))
        self.names = [*(str(column + 1) for column in self.usual), *vectors]

    def count_rows(self, most: int) -> int:
        return len(self.matrix)

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        width, size = len(self.usual), block_rows(len(self.usual))
        for start in range(0, len(self.matrix), size):
            rows = slice(start, start + size)
            part = self.matrix[rows].T
            numbers = np.ascontiguousarray(part, np.float64)
            cells = {column: pa.array(numbers[column]) for column in features}
            for column in others:
                values = part[column] if column < width else self.vectors[column - width][rows]
                cells[column] = pa.array(map(_text, values), pa.large_string())
            yield Block(cells, np.arange(part.shape[1]) + start + 1)


def _load(path: Path) -> Arrays:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"x": loaded}
        with loaded:  # unlike an .npy, an archive is read whole
            check_unpacked(path, sum(item.file_size for item in loaded.zip.infolist()))
            return {name: np.asarray(values) for name, values in loaded.items()}
    except SugarError:
        raise
    except UNREADABLE as error:
        raise SugarError(
            f"{path} is damaged, or is not a NumPy file, or holds Python objects. Save it again, "
            "with numbers as numbers and text as `array.astype(str)`."
        ) from error


def _matrix(path: Path, arrays: Arrays) -> Floats:
    matrices = [name for name, values in arrays.items() if values.ndim == 2]
    chosen = [name for name in matrices if name.lower() == "x"] or matrices
    if len(chosen) > 1:
        raise SugarError(f"{path} has the matrices {quoted(chosen)}. Name the one to use `x`.")
    if not chosen:
        shapes = ", ".join(str(values.shape) for values in list(arrays.values())[:8]) or "nothing"
        raise SugarError(f"{path} needs an array of rows × columns, but holds {shapes}.")
    matrix = arrays[chosen[0]]
    if matrix.dtype.kind not in "biuf":
        raise SugarError(f"{path} needs an array of real numbers, not of {matrix.dtype}.")
    return matrix


def _text(value: np.generic) -> str:
    """NaN is an empty cell, and 3.0 is 3, since a column with gaps can only be stored as floats."""
    if isinstance(value, np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
