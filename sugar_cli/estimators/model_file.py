"""The model file: a ZIP archive of `model.json` and .npy arrays. Reading one runs no code."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from pydantic import BaseModel

from sugar_cli import __version__
from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.estimators.model import Model
from sugar_cli.methods import registry
from sugar_cli.tables.arrays import UNREADABLE
from sugar_cli.tables.reader import Columns
from sugar_cli.tables.scaling import Scaling

FORMAT = 2  # format 1 has the same layout, but could not hold sugar-plus
MAX_BYTES = 2**30  # once unpacked
_HEADER = "model.json"
_SCALING = "scaling_"
_LARGEST_WEIGHT = 1e30  # only a damaged file comes near it


@dataclass(frozen=True)
class TableModel:
    """A model with the names that tie it to a table. One trained with no labels has no classes."""

    model: Model
    columns: Columns
    classes: tuple[str, ...]


class _Header(BaseModel):
    format: int
    sugar_version: str
    method: str
    seed: int
    settings: dict[str, Any]
    columns: Columns
    classes: tuple[str, ...]


def write_model(path: Path, saved: TableModel) -> None:
    model = saved.model
    header = _Header(
        format=FORMAT,
        sugar_version=__version__,
        method=model.method,
        seed=model.seed,
        settings=model.settings,
        columns=saved.columns,
        classes=saved.classes,
    )
    scaling = {_SCALING + name: values for name, values in vars(model.scaling).items()}
    # A bare ZipInfo has a fixed date, so the same training gives the same bytes.
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), header.model_dump_json(indent=2))
        for name, values in (scaling | model.arrays).items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, values, allow_pickle=False)


def read_model(path: Path) -> TableModel:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(path, archive)
        except SugarError:
            raise
        except (*UNREADABLE, LookupError, TypeError, OSError, TokenError) as error:
            raise SugarError(
                f"{path} is damaged, or is not a model. `sugar fit` writes one."
            ) from error


def _read(path: Path, archive: zipfile.ZipFile) -> TableModel:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise SugarError(f"{path} unpacks to more than a model's limit of {MAX_BYTES >> 30} GiB.")
    content = json.loads(archive.read(_HEADER))
    if content["format"] > FORMAT:
        raise SugarError(
            f"{path} was written by a newer release of sugar (format {content['format']}; this "
            f"one reads up to {FORMAT}). Upgrade sugar."
        )
    header = _Header.model_validate(content)
    if header.method not in registry.table_methods():
        raise SugarError(
            f"{path} holds a model of the method {header.method!r}, which this release of sugar "
            "does not have. Upgrade sugar."
        )
    for names in archive.namelist(), header.columns.features, header.classes:
        if len(set(names)) < len(names):
            raise ValueError("a name is repeated")
    # Reading a member whole is what checks its CRC.
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    scaling = Scaling(*(arrays.pop(_SCALING + name) for name in ("offset", "factor", "bounds")))
    model = Model(header.method, header.settings, header.seed, scaling, arrays)
    if not (_usable_numbers(scaling, arrays) and _fits(model, header)):
        raise ValueError("the arrays do not fit the header")
    return TableModel(model, header.columns, header.classes)


def _usable_numbers(scaling: Scaling, arrays: Arrays) -> bool:
    return all(
        v.dtype.kind == "f" and np.isfinite(v).all() for v in vars(scaling).values()
    ) and all(
        v.dtype.kind in "biuf" and (np.abs(v) <= np.float64(_LARGEST_WEIGHT)).all()
        for v in arrays.values()
    )


def _fits(model: Model, header: _Header) -> bool:
    """Whether the model takes the header's columns and gives its classes, tried on one row."""
    features = len(header.columns.features)
    shapes = [values.shape for values in vars(model.scaling).values()]
    if not features or shapes != [(features,), (features,), (2,)]:
        return False
    row = model.scaling.offset[None]
    if not header.classes:
        return model.encode(row).size > 0
    return model.probabilities(row).shape == (1, len(header.classes))
