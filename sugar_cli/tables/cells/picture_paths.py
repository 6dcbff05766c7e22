"""Columns of paths to pictures. A path starts from the folder of its table."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sugar_cli.core.wording import in_quotes
from sugar_cli.tables import pictures
from sugar_cli.tables.cells import words
from sugar_cli.tables.cells.kinds import Draft, LeftOut
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.source import Cells, Source

_PICTURE = rf"(?i).+\.({'|'.join(pictures.SUFFIXES)})"
_SAMPLE = 200


def as_pictures(name: str, cells: Cells, folder: Path) -> Draft | None:
    """The column, if most of its cells are named like pictures, and some of those exist."""
    found = any(pictures.is_file(_located(cell, folder)) for cell in _picture_names(cells))
    return Draft(name, "picture") if found else None


def with_missing_pictures(column: LeftOut, cells: Cells, folder: Path) -> LeftOut:
    """With the real reason, if the column is left out only because its pictures are not there."""
    if len(names := _picture_names(cells)) < 2:
        return column
    where = "downloaded" if "://" in names[0] else f"in {folder.absolute()}"
    reason = f"it names pictures, such as {in_quotes(names[0])}, that are not {where}"
    return LeftOut(column.name, reason)


def _picture_names(cells: Cells) -> list[str]:
    if not (pa.types.is_dictionary(cells.type) or cells.type in (pa.string(), pa.large_string())):
        return []
    text = as_text(cells)
    text = text.filter(pc.not_equal(text, ""))
    sample = text.take(np.arange(0, len(text), 1 + len(text) // _SAMPLE))
    named = words.matches(sample, _PICTURE)
    if not named.any() or 2 * named.sum() <= (~words.is_gap(sample)).sum():
        return []
    return sample.filter(named).to_pylist()


def _located(cell: str, folder: Path) -> str:
    """A table from Windows has backslashes, which elsewhere may also be part of a name."""
    path = folder.absolute() / cell
    return str(path if pictures.is_file(path) else folder.absolute() / cell.replace("\\", "/"))


@dataclass
class PictureReader:
    """Gives each picture's full path, or "" for a gap. A picture that cannot be read is a gap."""

    source: Source
    _faults: dict[str, str] = field(default_factory=dict)
    _remark: str = ""

    def __call__(self, text: Cells) -> NDArray[np.object_]:
        coded = text.dictionary_encode()
        cells, gaps = coded.dictionary.to_pylist(), words.is_gap(coded.dictionary)
        paths = ["" if gap else self._path(cell) for cell, gap in zip(cells, gaps, strict=True)]
        if self._faults:  # the remark is about all rows so far
            if self._remark in self.source.remarks:
                self.source.remarks.remove(self._remark)
            self._remark = pictures.about_faults(self._faults, "taken as missing")
            self.source.remark(self._remark)
        return np.array(paths, object)[coded.indices.to_numpy()]

    def _path(self, cell: str) -> str:
        if fault := pictures.fault_of(path := _located(cell, self.source.folder)):
            self._faults[cell] = fault
        return "" if fault else path
