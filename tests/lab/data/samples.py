"""Small made-up files in the published layouts."""

import gzip
import hashlib
import io
import struct
import zipfile
from dataclasses import replace

import numpy as np
from scipy.io import savemat

from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.catalogue import CATALOGUE, Sizes

WEB_PAGE = b"\n<!DOCTYPE html><html><body>Please sign in.</body></html>"
SIZES = Sizes(10, 2, 6)


def rows(count, classes, seed=0):
    """Random images, in whole grey levels so that every format holds them."""
    levels = np.random.default_rng([seed, count]).integers(256, size=(count, 784))
    return Split((levels / 255).astype(np.float32), np.arange(count) % classes)


def amat(split):
    """Leading and repeated blanks, and the label as a float, as in the published tables."""
    text = io.BytesIO()
    np.savetxt(text, np.column_stack([split.x, split.y]), fmt="  %.8e")
    return text.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def archive(name, seed=0):
    entry = CATALOGUE[name]
    tables = (amat(rows(count, entry.class_count, seed)) for count in (12, 6))
    return zipped(dict(zip(entry.members, tables, strict=True)))


def mat(name, **changes):
    """Ten rows, and ten splits of four labels. A variable that is changed to None is left out."""
    classes = CATALOGUE[name].class_count
    split = rows(10, classes)
    variables = {
        "X": split.x.astype(np.float64),
        "y": (2 * split.y - 1 if classes == 2 else split.y)[:, None],
        "idxLabs": ((np.arange(10)[:, None] + np.arange(4)) % 10 + 1).astype(np.uint16),
    }
    content = io.BytesIO()
    kept = {name: value for name, value in (variables | changes).items() if value is not None}
    savemat(content, kept, do_compression=True)
    return content.getvalue()


def idx(values):
    return struct.pack(f">4B{values.ndim}I", 0, 0, 8, values.ndim, *values.shape) + bytes(
        values.astype(np.uint8)
    )


def unpacked_mnist(seed=0):
    files = {}
    for prefix, count in (("train", 12), ("t10k", 6)):
        split = rows(count, 10, seed)
        files[f"{prefix}-images-idx3-ubyte"] = idx(np.rint(split.x * 255).reshape(-1, 28, 28))
        files[f"{prefix}-labels-idx1-ubyte"] = idx(split.y)
    return files


def packed_mnist(seed=0):
    return {f"{name}.gz": gzip.compress(body) for name, body in unpacked_mnist(seed).items()}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def checksum(content, algorithm="sha256"):
    return f"{algorithm}:{hashlib.new(algorithm, content).hexdigest()}"


def shrink_catalogue(monkeypatch):
    """Make the small files pass for the published ones, and return them by name."""
    published = packed_mnist() | {
        entry.parts[0][0].name: archive(name) for name, entry in CATALOGUE.items() if entry.members
    }
    published |= {
        entry.parts[0][0].name: mat(name) for name, entry in CATALOGUE.items() if entry.split_count
    }
    known = published | unpacked_mnist()

    def shrunk(file):
        content = known.get(file.name.replace(".idx", "-idx"), b"never published")
        return replace(file, checksum=checksum(content, file.checksum.partition(":")[0]))

    for name, entry in CATALOGUE.items():
        parts = tuple(tuple(map(shrunk, part)) for part in entry.parts)
        sizes = Sizes(10, 0, 0) if entry.split_count else SIZES
        monkeypatch.setitem(CATALOGUE, name, replace(entry, parts=parts, sizes=sizes))
    return published
