"""The model file: a ZIP archive of `model.json` and .npy arrays. Reading one runs no code."""

import io
import json
import zipfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from sugar_cli import __version__
from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.estimators.model import Model
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.plus.network import EXPONENT
from sugar_cli.tables.arrays import UNREADABLE
from sugar_cli.tables.reader import Columns
from sugar_cli.tables.scaling import Scaling

FORMAT = 2  # for sugar-plus alone: other models stay in 1, which older releases read
MAX_BYTES = 2**30  # once unpacked
_HEADER = "model.json"
_SCALING = "scaling_"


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
        format=FORMAT if EXPONENT in model.arrays else 1,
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
        except (*UNREADABLE, KeyError, TypeError, OSError) as error:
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
    # Reading a member whole is what checks its CRC.
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    if not _consistent(header, arrays):
        raise ValueError("the arrays do not fit the header")
    scaling = Scaling(*(arrays.pop(_SCALING + name) for name in ("offset", "factor", "bounds")))
    model = Model(header.method, header.settings, header.seed, scaling, arrays)
    return TableModel(model, header.columns, header.classes)


def _consistent(header: _Header, arrays: Arrays) -> bool:
    features, widths = len(header.columns.features), header.settings["widths"]
    layers = {f"layer{i + 1}": sizes for i, sizes in enumerate(pairwise([features, *widths]))}
    plus = header.method == "sugar-plus"
    if not (layers and features and (plus or header.settings["activation"] in ACTIVATIONS)):
        return False
    if header.classes:
        layers["output"] = widths[-1], len(header.classes)
    shapes: dict[str, tuple[int, ...]] = {
        f"{_SCALING}offset": (features,),
        f"{_SCALING}factor": (features,),
        f"{_SCALING}bounds": (2,),
    }
    if plus:
        shapes[EXPONENT] = (1,)
    for name, (inputs, units) in layers.items():
        shapes |= {f"{name}_weights": (units, inputs), f"{name}_bias": (units,)}
    return shapes == {name: values.shape for name, values in arrays.items()} and all(
        values.dtype.kind == "f" and np.isfinite(values).all() for values in arrays.values()
    )
