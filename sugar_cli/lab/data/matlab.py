"""The reader for Chapelle and Zien's .mat files: rows `X`, classes `y` and splits `idxLabs`."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.catalogue import Entry
from sugar_cli.lab.data.formats import reading


def read_mat(entry: Entry, path: Path) -> tuple[Split, Integers]:
    """Every row, and for each split the rows that it labels, counted from 0."""
    with reading(path):
        content = _load(path)
        x, y, labelled = (_matrix(content, name) for name in ("X", "y", "idxLabs"))
        if y.size != len(x):
            raise ValueError(f"it has {y.size:,} labels for {len(x):,} rows")
        return Split(x, _classes(y.ravel(), entry)), _splits(labelled, len(x), entry)


def _load(path: Path) -> dict[str, Any]:
    # SciPy warns of a variable that is repeated or unreadable. Those that we need are checked.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            return loadmat(file)
        except Exception as error:  # for a damaged file, SciPy raises many kinds of error
            raise ValueError("it is not a MATLAB file of version 7 or earlier") from error


def _matrix(content: dict[str, Any], name: str) -> Floats:
    if name not in content:
        raise ValueError(f"it has no variable {name}")
    values = content[name]
    if isinstance(values, str):  # SciPy puts its message in the variable's place
        raise ValueError(f"{name} cannot be read")
    if values.dtype.kind not in "iuf" or values.ndim != 2 or 0 in values.shape:
        raise ValueError(f"{name} is not a matrix of numbers")
    with np.errstate(over="ignore"):
        values = values.astype(np.float32)
    if sparse.issparse(values):
        values = values.tocoo().toarray()  # COO checks its indices
    if not np.isfinite(values).all():
        raise ValueError(f"{name} has values that are not finite")
    return values


def _classes(labels: Floats, entry: Entry) -> Integers:
    """Two classes are written −1 and 1, so −1 does not mean unlabelled here."""
    names = (-1, 1) if entry.class_count == 2 else tuple(range(entry.class_count))
    known = np.isin(labels, names)
    if not known.all():
        row = known.argmin()
        listed = ", ".join(map(str, names))
        raise ValueError(f"row {row + 1} has the label {labels[row]:g}, not one of {listed}")
    return np.searchsorted(names, labels).astype(np.int64)


def _splits(numbers: Floats, row_count: int, entry: Entry) -> Integers:
    """The labelled rows of each split. `idxUnls` only lists the other rows, so it is not read."""
    if len(numbers) != entry.split_count:
        raise ValueError(f"idxLabs has {len(numbers)} splits, not {entry.split_count}")
    if not np.isin(numbers, range(1, row_count + 1)).all():
        raise ValueError(f"idxLabs must hold row numbers from 1 to {row_count}")
    labelled = np.sort(numbers.astype(np.int64) - 1)
    if not np.diff(labelled).all():
        raise ValueError("a split of idxLabs has a row twice")
    if labelled.shape[1] == row_count:
        raise ValueError("idxLabs leaves no row to test on")
    return labelled
