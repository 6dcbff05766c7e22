"""Readers for the published file formats: MNIST's IDX, zipped .amat tables, and convex.npz."""

import codecs
import gzip
import io
import math
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.catalogue import PIXELS, SIDE, Entry
from sugar_cli.lab.data.progress import progress_bar

_GZIP_MAGIC, _ZIP_MAGIC, _MAT_MAGIC = b"\x1f\x8b", b"PK", b"MATLAB 5.0"
_MAT_HEADER_BYTES = 128
CUT_OFF = "it is cut off"
_PIXEL_SLACK = 0.01  # rounding errors this small are clipped, but another scale is refused


class UnreadableError(SugarError):
    """A file is not in the format that its name calls for."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} cannot be used: {cause}.")
        self.path = path


def visible_fault(path: Path) -> str | None:
    """What went wrong with a download, if the file's own bytes show it."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        return "it is empty"
    if head.lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"<"):
        return "it is an HTML page, not the data"
    # A zip archive keeps its directory at the very end.
    if head.startswith(_ZIP_MAGIC) and not zipfile.is_zipfile(path):
        return CUT_OFF
    if head.startswith(_GZIP_MAGIC) and _gzip_ends_early(path):
        return CUT_OFF
    if head.startswith(_MAT_MAGIC) and _mat_ends_early(path):
        return CUT_OFF
    return None


def _gzip_ends_early(path: Path) -> bool:
    try:
        gzip.decompress(path.read_bytes())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        return isinstance(error, EOFError)
    return False


def _mat_ends_early(path: Path) -> bool:
    """The header ends with the byte order. Each variable then states its type and its length."""
    content, place = path.read_bytes(), _MAT_HEADER_BYTES
    order = ">" if content[place - 2 : place] == b"MI" else "<"
    while place + 8 <= len(content):
        place += 8 + struct.unpack_from(f"{order}I", content, place + 4)[0]
    return place != len(content)


def read_files(entry: Entry, paths: Sequence[Path]) -> tuple[Split, Split]:
    """The training rows (validation rows included) and the test rows. Each part has a path."""
    if not entry.members:
        train, test = _read_idx_pair(entry, *paths[:2]), _read_idx_pair(entry, *paths[2:])
    elif paths[0].suffix == ".npz":
        train, test = _read_npz(entry, paths[0])
    else:
        train, test = _read_zip(entry, paths[0])
    if len(train) < 2:
        raise UnreadableError(paths[0], "one training row cannot be split for validation")
    return train, test


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises into an error that names the file."""
    try:
        yield
    except EOFError as error:
        raise UnreadableError(path, CUT_OFF) from error
    except OSError as error:
        raise UnreadableError(path, str(error.strerror or error)) from error
    # zipfile raises RuntimeError for an encrypted member or an unknown compression.
    except (ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableError(path, visible_fault(path) or str(error).rstrip(".")) from error


def _read_idx_pair(entry: Entry, images_path: Path, labels_path: Path) -> Split:
    with reading(images_path):
        x = _read_idx(images_path, (SIDE, SIDE)).reshape(-1, PIXELS) / np.float32(255)
    with reading(labels_path):
        labels = _read_idx(labels_path, ())
        if len(labels) != len(x):
            raise ValueError(f"it has {len(labels):,} labels for {len(x):,} images")
        return Split(x, _classes(labels, entry))


def _read_idx(path: Path, item_shape: tuple[int, ...]) -> Integers:
    """IDX: two zeros, a type (8 for bytes), the number of axes, their lengths, the values."""
    content = path.read_bytes()
    if content.startswith(_GZIP_MAGIC):  # a browser may unpack a file and keep its name
        content = gzip.decompress(content)
    axes = 1 + len(item_shape)
    start = 4 + 4 * axes
    if not content.startswith(bytes([0, 0, 8, axes])) or len(content) < start:
        raise ValueError(f"it is not an IDX file of {'images' if item_shape else 'labels'}")
    shape = struct.unpack_from(f">{axes}I", content, 4)
    if shape[1:] != item_shape or not shape[0]:
        raise ValueError(f"its shape is {shape}, which is not MNIST's")
    if len(content) < start + math.prod(shape):
        raise EOFError
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _read_zip(entry: Entry, path: Path) -> tuple[Split, Split]:
    with reading(path), zipfile.ZipFile(path) as archive:
        members = [_find_member(archive, name) for name in entry.members]
        train, test = (_read_amat(archive, member, entry) for member in members)
    return train, test


def _find_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    """An archive that was unpacked and zipped again often gains an enclosing folder."""
    for member in archive.infolist():
        if f"/{member.filename}".endswith(f"/{name}"):
            return member
    raise ValueError(f"it has no member {name}")


def _read_amat(archive: zipfile.ZipFile, member: zipfile.ZipInfo, entry: Entry) -> Split:
    """Each line has 784 pixels and a label. The text can be 628 MB, so it is streamed."""
    if member.file_size < PIXELS:
        raise ValueError(f"{member.filename} has no full row")
    try:
        table = np.loadtxt(_lines(archive, member), np.float32, comments=None, ndmin=2)
        if table.shape[1] != PIXELS + 1:
            raise ValueError(f"a row has {table.shape[1]} numbers, not {PIXELS + 1}")
        split = Split(_pixels(table[:, :-1]), _classes(table[:, -1], entry))
    except ValueError as error:
        # NumPy's advice after the semicolon is for programmers.
        raise ValueError(f"in {member.filename}, {str(error).partition(';')[0]}") from error
    if entry.transposed:
        for row in split.x:
            row[:] = row.reshape(SIDE, SIDE).T.ravel()
    return split


def _lines(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[str]:
    with (
        io.TextIOWrapper(archive.open(member), "latin-1") as text,
        progress_bar(f"Reading {member.filename}", member.file_size, "B") as bar,
    ):
        for line in text:
            bar.update(len(line))
            yield line


def _read_npz(entry: Entry, path: Path) -> tuple[Split, Split]:
    with reading(path), zipfile.ZipFile(path) as archive:
        train = _read_npy_pair(archive, "X.npy", "Y.npy", entry)
        return train, _read_npy_pair(archive, "Xtest.npy", "Ytest.npy", entry)


def _read_npy_pair(archive: zipfile.ZipFile, images: str, labels: str, entry: Entry) -> Split:
    x, y = _read_npy(archive, images), _read_npy(archive, labels).ravel()
    if x.shape != (len(y), PIXELS) or not len(y):
        raise ValueError(f"{images} has shape {x.shape}, not {PIXELS} pixels for each label")
    return Split(_pixels(x), _classes(y, entry))


def _read_npy(archive: zipfile.ZipFile, name: str) -> Floats:
    with archive.open(_find_member(archive, name)) as file:
        return np.lib.format.read_array(file, allow_pickle=False).astype(np.float32)


def _pixels(x: Floats) -> Floats:
    low, high = x.min(), x.max()
    if not -_PIXEL_SLACK <= low <= high <= 1 + _PIXEL_SLACK:
        raise ValueError(f"the pixels run from {low:g} to {high:g}, not from 0 to 1")
    return x.clip(0, 1, out=x)


def _classes(labels: Floats, entry: Entry) -> Integers:
    known = np.isin(labels, range(entry.class_count))
    if not known.all():
        row = known.argmin()
        raise ValueError(
            f"row {row + 1} has the label {labels[row]:g}, "
            f"not a whole number from 0 to {entry.class_count - 1}"
        )
    return labels.astype(np.int64)
