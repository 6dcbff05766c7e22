"""The model file: a ZIP archive of `model.json` and .npy arrays. Reading one runs no code."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from sugar_cli import __version__
from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.estimators.model import Model
from sugar_cli.methods import registry
from sugar_cli.tables.columns import Columns
from sugar_cli.tables.date_parts import DatePart
from sugar_cli.tables.encoding import Encoding
from sugar_cli.tables.files.arrays import UNREADABLE
from sugar_cli.tables.scaling import Scaling
from sugar_cli.tables.values import Values
from sugar_cli.tables.vocabulary import Vocabulary

# Formats 1 and 2 take only numbers with no gaps, and list the features by their names alone.
FORMAT = 3
MAX_BYTES = 2**30  # once unpacked
_HEADER = "model.json"
_SCALING = "scaling_"
_MEDIANS = "medians"
_LARGEST_WEIGHT = 1e30  # only a damaged file comes near it


@dataclass(frozen=True)
class TableModel:
    """A model with the names that tie it to a table. One trained with no labels has no classes."""

    model: Model
    columns: Columns
    classes: tuple[str, ...]


class _EncodingHeader(BaseModel):
    """The parts of an `Encoding` that are not arrays."""

    with_gaps: tuple[int, ...] = ()
    dates: dict[int, tuple[DatePart, ...]] = {}
    vocabularies: tuple[Vocabulary, ...] = ()
    emphasised: tuple[int, ...] = ()
    emphasis_weight: float = 1.0
    negated: tuple[int, ...] = ()


class _Header(BaseModel):
    format: int
    sugar_version: str
    method: str
    seed: int
    settings: dict[str, Any]
    columns: Columns
    classes: tuple[str, ...]
    encoding: _EncodingHeader = _EncodingHeader()


def write_model(path: Path, saved: TableModel) -> None:
    model, encoding = saved.model, saved.model.encoding
    header = _Header(
        format=FORMAT,
        sugar_version=__version__,
        method=model.method,
        seed=model.seed,
        settings=model.settings,
        columns=saved.columns,
        classes=saved.classes,
        encoding=_EncodingHeader.model_validate(vars(encoding)),
    )
    # A bare ZipInfo has a fixed date, so the same training gives the same bytes.
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), header.model_dump_json(indent=2))
        for name, values in (_encoding_arrays(encoding) | model.arrays).items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, values, allow_pickle=False)


def _encoding_arrays(encoding: Encoding) -> Arrays:
    arrays = {_SCALING + name: values for name, values in vars(encoding.scaling).items()}
    return {k: v for k, v in (arrays | {_MEDIANS: encoding.medians}).items() if v is not None}


def read_model(path: Path) -> TableModel:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(path, archive)
        except SugarError:
            raise
        except (*UNREADABLE, LookupError, TypeError, OSError) as error:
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
    if content["format"] < 3:
        content["columns"]["features"] = [{"name": name} for name in content["columns"]["features"]]
    header = _Header.model_validate(content)
    if header.method not in registry.table_methods():
        raise SugarError(
            f"{path} holds a model of the method {header.method!r}, which this release of sugar "
            "does not have. Upgrade sugar."
        )
    for names in archive.namelist(), header.columns.feature_names, header.classes:
        if len(set(names)) < len(names):
            raise ValueError("a name is repeated")
    # Reading a member whole is what checks its CRC.
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    offset, factor, bounds = (arrays.pop(_SCALING + n) for n in ("offset", "factor", "bounds"))
    scaling = Scaling(offset, factor, bounds, arrays.pop(f"{_SCALING}robust", None))
    encoding = Encoding(scaling, arrays.pop(_MEDIANS, None), **dict(header.encoding))
    model = Model(header.method, header.settings, header.seed, encoding, arrays)
    if not (_usable_numbers(model) and _fits(model, header)):
        raise ValueError("the arrays do not fit the header")
    return TableModel(model, header.columns, header.classes)


def _usable_numbers(model: Model) -> bool:
    encoding = _encoding_arrays(model.encoding).values()
    return all(v.dtype.kind in "bf" and np.isfinite(v).all() for v in encoding) and all(
        v.dtype.kind in "biuf" and (np.abs(v) <= np.float64(_LARGEST_WEIGHT)).all()
        for v in model.arrays.values()
    )


def _fits(model: Model, header: _Header) -> bool:
    """Whether the model takes the header's columns and gives its classes, tried on one row."""
    encoding, columns = model.encoding, header.columns.features
    words = sum(column.has_words for column in columns)
    arrays = _encoding_arrays(encoding)
    if not columns or arrays.pop(f"{_SCALING}bounds").shape != (2,):
        return False
    if any(values.shape != (len(columns) - words,) for values in arrays.values()):
        return False
    row = Values(columns, encoding.scaling.offset[None], np.full((1, words), "", object))
    if not header.classes:
        return model.encode(row).size > 0
    return model.probabilities(row).shape == (1, len(header.classes))
