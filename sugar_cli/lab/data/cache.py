"""Converted data sets, one file each, which every process maps into memory.

A file starts with a text header, padded to 4096 bytes. The header has three lines: a signature, a
JSON object, and the CRC-32 of the JSON. The labels follow (little-endian int64), and then the rows
(little-endian float32), both in the order train, valid, test. Because a set is a single file, one
rename replaces it, and a run that has mapped the old file is not disturbed.

Format 2 is for transductive sets, and ends with the labelled rows of each published split (int64).
The other sets are written in format 1, which every release reads.
"""

import hashlib
import json
import math
import os
import shlex
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Dataset, Origin, Split
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.lab.data.catalogue import find_entry

FORMAT_VERSION = 2
_SIGNATURE = b"sugar data set"
_HEADER_BYTES = 4096
_LABEL, _VALUE = np.dtype("<i8"), np.dtype("<f4")
_BLOCK_ROWS = 1024


class DamagedCacheError(DataMissingError):
    """A cache file is not as it was written. Fetching the set again repairs it."""


@dataclass(frozen=True)
class Header:
    """The JSON in a file's header. `source` says what the set was made from, to detect changes."""

    version: int
    origin: Origin
    source: str
    content_hash: str
    body_crc32: int
    class_count: int
    rows: list[int]
    features: int
    splits: list[int] = field(default_factory=list)  # the shape of `Dataset.labelled`

    @property
    def rows_end(self) -> int:
        return _HEADER_BYTES + sum(self.rows) * (_LABEL.itemsize + self.features * _VALUE.itemsize)

    @property
    def file_size(self) -> int:
        return self.rows_end + (math.prod(self.splits) * _LABEL.itemsize if self.splits else 0)


def cache_folder(data_dir: Path | str) -> Path:
    return Path(data_dir) / "cache"


def cache_path(name: str, data_dir: Path | str) -> Path:
    return cache_folder(data_dir) / f"{find_entry(name).name}.dataset"


def fetch_command(name: str, data_dir: Path | str) -> str:
    """The command that fetches the set, for use in messages."""
    words = ["sugar", "fetch-data", name]
    if Path(data_dir) != Path("data"):
        words += ["--data-dir", str(data_dir)]
    if find_entry(name).substitute:
        words.append("--allow-substitutes")
    return shlex.join(words)


def save_dataset(
    name: str,
    origin: Origin,
    train: Split,
    valid: Split,
    test: Split,
    data_dir: Path | str,
    source: str = "",
    labelled: Integers | None = None,
) -> Header:
    splits = (train, valid, test)
    rows, features = [len(split) for split in splits], train.x.shape[1]
    if any(split.x.shape != (len(split), features) for split in splits):
        raise SugarError(
            f"The splits of {name} must have {features} columns and a label for each row."
        )
    version, shape = (1, []) if labelled is None else (FORMAT_VERSION, list(labelled.shape))
    content, crc32 = hashlib.sha256(str([*rows, features, *shape]).encode()), 0
    with atomic_write(cache_path(name, data_dir)) as file:
        file.seek(_HEADER_BYTES)
        for block in _body_blocks(splits, labelled):
            file.write(block)
            content.update(block)
            crc32 = zlib.crc32(block, crc32)
        class_count = max(int(split.y.max(initial=1)) for split in splits) + 1
        header = Header(
            version, origin, source, content.hexdigest(), crc32, class_count, rows, features, shape
        )
        fields = {key: value for key, value in asdict(header).items() if shape or key != "splits"}
        line = json.dumps(fields).encode()
        file.seek(0)
        file.write(b"%b\n%b\n%d\n" % (_SIGNATURE, line, zlib.crc32(line)))
    return header


def load_dataset(name: str, data_dir: Path | str) -> Dataset:
    """Map a set into memory, read-only. Only the header and the file's length are checked."""
    with _open(name, data_dir) as file:
        header = _read_header(file, name, data_dir)
        total = sum(header.rows)
        y = np.memmap(file, _LABEL, "r", _HEADER_BYTES, (total,))
        x = np.memmap(file, _VALUE, "r", _HEADER_BYTES + y.nbytes, (total, header.features))
        labelled = None
        if header.splits:
            labelled = np.memmap(file, _LABEL, "r", header.rows_end, tuple(header.splits))
    cuts = np.cumsum(header.rows[:2])
    train, valid, test = map(Split, np.split(x, cuts), np.split(y, cuts))
    return Dataset(
        name, header.origin, header.content_hash, header.class_count, train, valid, test, labelled
    )


def verify_dataset(name: str, data_dir: Path | str) -> Header:
    """The header of a set, once every byte of the file has been checked."""
    with _open(name, data_dir) as file:
        header = _read_header(file, name, data_dir)
        crc32 = 0
        while block := file.read(1 << 18):
            crc32 = zlib.crc32(block, crc32)
    if crc32 != header.body_crc32:
        raise _damaged(name, data_dir, "its values have changed")
    return header


def _body_blocks(splits: tuple[Split, ...], labelled: Integers | None) -> Iterator[bytes]:
    for split in splits:
        yield np.asarray(split.y, _LABEL).tobytes()
    for split in splits:
        for start in range(0, len(split), _BLOCK_ROWS):
            yield np.asarray(split.x[start : start + _BLOCK_ROWS], _VALUE).tobytes()
    if labelled is not None:
        yield np.asarray(labelled, _LABEL).tobytes()


def _open(name: str, data_dir: Path | str) -> BinaryIO:
    try:
        return cache_path(name, data_dir).open("rb")
    except FileNotFoundError:
        raise DataMissingError(
            f"The data set {name} is not in {data_dir}. To get it: {fetch_command(name, data_dir)}"
        ) from None


def _read_header(file: BinaryIO, name: str, data_dir: Path | str) -> Header:
    try:
        signature, line, crc32, _ = file.read(_HEADER_BYTES).split(b"\n", 3)
        intact = signature == _SIGNATURE and int(crc32) == zlib.crc32(line)
    except ValueError:
        intact = False
    if not intact:
        raise _damaged(name, data_dir, "its header cannot be read")
    fields = json.loads(line)
    if fields["version"] > FORMAT_VERSION:
        raise SugarError(
            f"{file.name} was written by a newer release of sugar (format {fields['version']}; "
            f"this one reads up to {FORMAT_VERSION}). Upgrade sugar, or delete the file and run: "
            f"{fetch_command(name, data_dir)}"
        )
    header = Header(**fields)
    size = os.fstat(file.fileno()).st_size
    if size != header.file_size:
        raise _damaged(name, data_dir, f"it has {size:,} bytes, not {header.file_size:,}")
    return header


def _damaged(name: str, data_dir: Path | str, cause: str) -> DamagedCacheError:
    return DamagedCacheError(
        f"{cache_path(name, data_dir)} is damaged: {cause}. "
        f"To repair it: {fetch_command(name, data_dir)}"
    )
