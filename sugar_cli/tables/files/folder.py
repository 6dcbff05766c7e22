"""A folder of pictures as a table. A picture in a subfolder has that folder's name as its label."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables import pictures
from sugar_cli.tables.files.source import Block, Hints, Source, block_rows

PATH, LABEL = "path", "label"
_HIDDEN = ".", "__MACOSX", "@eaDir"  # macOS and Synology keep false pictures in the last two
_NOT_UNICODE = re.compile("[\ud800-\udfff]")


class FolderSource(Source):
    """The rows are in the order of their paths. Other files, and hidden ones, are passed over."""

    place = "picture"

    def __init__(self, folder: Path, hints: Hints) -> None:
        super().__init__(folder)
        self.folder, faults = folder, {}
        found = sorted(path.relative_to(folder).as_posix() for path in _pictures_in(folder))
        for name in found:
            if _NOT_UNICODE.search(name) or name != name.strip():
                faults[name] = "an odd name: rename it"
            elif fault := pictures.fault_of(str(folder / name)):
                faults[name] = fault
        if faults:
            self.remark(pictures.about_faults(faults, "left out"))
        if not (paths := [name for name in found if name not in faults]):
            kinds = "JPEG, PNG, GIF, BMP, TIFF, WebP or AVIF"
            problem = f"{folder} is a folder, but has no picture that can be read ({kinds})."
            raise SugarError(" ".join([problem, *self.remarks]))
        labels = [path.partition("/")[0] if "/" in path else "" for path in paths]
        self._cells = [pa.array(cells, pa.large_string()) for cells in (paths, labels)]
        self.uses = {"id": hints.pictures or PATH}
        if hints.label or (any(labels) and not hints.pictures):
            self.uses["label"] = hints.label or LABEL
        self.names = list(self.uses.values())
        self.usual = list(range(len(self.names)))
        deeper = next((path for path in paths if path.count("/") > 1), None)
        if deeper and not hints.pictures:
            self.remark(
                f"A picture's label is the name of its outermost subfolder, so {deeper!r} has the "
                f"label {in_quotes(deeper.partition('/')[0])}."
            )

    def count_rows(self, most: int) -> int:
        return len(self._cells[0])

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        numbers, size = np.arange(len(self._cells[0])) + 1, block_rows(len(self.names))
        for rows in (slice(start, start + size) for start in range(0, len(numbers), size)):
            yield Block({p: self._cells[p][rows] for p in (*features, *others)}, numbers[rows])


def _pictures_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Links to folders are followed, except those that lead back to one of the folders `above`."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(_HIDDEN)]
    for entry in shown:
        if os.path.isdir(entry):  # noqa: PTH112  (a link that leads to itself is no error to it)
            yield from _pictures_in(Path(entry), above | {real})
        elif Path(entry).suffix[1:].lower() in pictures.SUFFIXES:
            yield Path(entry)
