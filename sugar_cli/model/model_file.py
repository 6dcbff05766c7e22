"""The model file: a ZIP archive of `model.json` and .npy arrays. Reading one runs no code."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, TypeAdapter

from sugar_cli import __version__
from sugar_cli.core.errors import SugarError
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.registry import READERS
from sugar_cli.features.scaling import Scaling
from sugar_cli.methods import registry
from sugar_cli.model.cutoffs import Cutoff
from sugar_cli.model.migrations import current_settings, encoding_of_format_3
from sugar_cli.model.model import Model
from sugar_cli.model.parameters import Parameters
from sugar_cli.tables.columns import Columns
from sugar_cli.tables.files.arrays import UNREADABLE
from sugar_cli.tables.values import Values

FORMAT = 4
MAX_BYTES = 2**30  # once unpacked
_HEADER = "model.json"
_LARGEST_WEIGHT = 1e30  # only a damaged file comes near it


@dataclass(frozen=True)
class TableModel:
    """A model with the names that tie it to a table. One trained with no labels has no classes.

    `class_type` is "str", or else NumPy's name for the type that the labels had in Python. A model
    has `cutoffs` only if it was assessed.
    """

    model: Model
    columns: Columns
    classes: tuple[str, ...]
    class_type: str = "str"
    parameters: Parameters = field(default_factory=Parameters)
    cutoffs: tuple[Cutoff, ...] = ()

    @classmethod
    def of(
        cls, model: Model, columns: Columns, classes: NDArray[Any] | None, parameters: Parameters
    ) -> "TableModel":
        if classes is None:
            return cls(model, columns, (), parameters=parameters)
        class_type = classes.dtype.name if classes.dtype.kind in "biuf" else "str"
        return cls(model, columns, tuple(map(str, classes)), class_type, parameters)

    @property
    def typed_classes(self) -> NDArray[Any]:
        return typed(self.classes, self.class_type)


def typed(names: tuple[str, ...], class_type: str) -> NDArray[Any]:
    if class_type == "bool":
        return np.array([{"True": True, "False": False}[name] for name in names], bool)
    return np.array(names, object) if class_type == "str" else np.array(names).astype(class_type)


class _ReaderHeader(BaseModel):
    name: str
    columns: tuple[int, ...]
    learned: dict[str, Any]


class _EncodingHeader(BaseModel):
    readers: list[_ReaderHeader]
    emphasised: tuple[int, ...]
    emphasis_weight: float
    order: tuple[int, ...]

    @classmethod
    def of(cls, encoding: Encoding) -> "_EncodingHeader":
        names = {kind: name for name, kind in READERS.items()}
        readers = [
            _ReaderHeader(
                name=names[type(reader)],
                columns=columns,
                learned=TypeAdapter(type(reader)).dump_python(reader, mode="json"),
            )
            for reader, columns in zip(encoding.readers, encoding.columns, strict=True)
        ]
        return cls.model_validate(vars(encoding) | {"readers": readers})

    def restored(self) -> Encoding:
        readers = (TypeAdapter(READERS[r.name]).validate_python(r.learned) for r in self.readers)
        columns = tuple(reader.columns for reader in self.readers)
        return Encoding(tuple(readers), columns, self.emphasised, self.emphasis_weight, self.order)


class _Header(BaseModel):
    format: int
    sugar_version: str
    method: str
    seed: int
    settings: dict[str, Any]
    columns: Columns
    classes: tuple[str, ...]
    class_type: Annotated[str, Field(pattern=r"^(str|bool|(u?int|float)\d+)$")] = "str"
    parameters: Parameters = Parameters()
    cutoffs: tuple[Cutoff, ...] = ()
    encoding: _EncodingHeader | None = None  # formats 1 to 3 have another


def model_bytes(saved: TableModel) -> bytes:
    model, file = saved.model, io.BytesIO()
    header = _Header(
        format=FORMAT,
        sugar_version=__version__,
        method=model.method,
        seed=model.seed,
        settings=model.settings,
        columns=saved.columns,
        classes=saved.classes,
        class_type=saved.class_type,
        parameters=saved.parameters,
        cutoffs=saved.cutoffs,
        encoding=_EncodingHeader.of(model.encoding),
    )
    # A bare ZipInfo has a fixed date, so the same training gives the same bytes.
    with zipfile.ZipFile(file, "w") as archive:
        text = header.model_dump_json(indent=2)
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, values in model.arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, values, allow_pickle=False)
    return file.getvalue()


def model_of_bytes(content: bytes) -> TableModel:
    """For a pickle, which is trusted anyway. A file goes through the checks of `read_model`."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return _read("The pickle", archive)


def read_model(path: Path) -> TableModel:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise SugarError(
                        f"{path} unpacks to more than a model's limit of {MAX_BYTES >> 30} GiB."
                    )
                saved = _read(path, archive)
                _check(saved, archive.namelist())
                return saved
        except SugarError:
            raise
        except (*UNREADABLE, LookupError, TypeError, OSError) as error:
            raise SugarError(
                f"{path} is damaged, or is not a model. `sugar fit` writes one."
            ) from error


def _read(path: Path | str, archive: zipfile.ZipFile) -> TableModel:
    content = json.loads(archive.read(_HEADER))
    if content["format"] > FORMAT:
        raise SugarError(
            f"{path} was written by a newer release of sugar (format {content['format']}; this "
            f"one reads up to {FORMAT}). Upgrade sugar."
        )
    if content["format"] < 3:
        content["columns"]["features"] = [{"name": name} for name in content["columns"]["features"]]
    old_encoding = content.pop("encoding", {}) if content["format"] < 4 else {}
    header = _Header.model_validate(content)
    if header.method not in registry.table_methods():
        raise SugarError(
            f"{path} holds a model of the method {header.method!r}, which this release of sugar "
            "does not have. Upgrade sugar."
        )
    # Reading a member whole is what checks its CRC.
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    if header.encoding:
        encoding = header.encoding.restored()
    else:
        names = [name for name in arrays if name.startswith("scaling_")]
        scaling = Scaling(**{name.removeprefix("scaling_"): arrays.pop(name) for name in names})
        old_encoding |= {"scaling": scaling, "medians": arrays.pop("medians", None)}
        encoding = encoding_of_format_3(old_encoding, header.columns.features)
    model = Model(header.method, current_settings(header.settings), header.seed, encoding, arrays)
    return TableModel(
        model, header.columns, header.classes, header.class_type, header.parameters, header.cutoffs
    )


def _check(saved: TableModel, members: list[str]) -> None:
    for names in members, saved.columns.feature_names, saved.typed_classes, saved.parameters.values:
        if len(set(names)) < len(names):
            raise ValueError("a name is repeated")
    if not (_usable_numbers(saved.model) and _fits(saved)):
        raise ValueError("the arrays do not fit the header")


def _usable_numbers(model: Model) -> bool:
    return all(
        values.dtype.kind in "biuf" and (np.abs(values) <= np.float64(_LARGEST_WEIGHT)).all()
        for values in model.arrays.values()
    )


def _fits(saved: TableModel) -> bool:
    """Whether the model takes its columns and gives its classes, tried on one row."""
    model, columns = saved.model, saved.columns.features
    if set().union(*model.encoding.columns) != set(range(len(columns))):
        return False
    words = sum(column.has_words for column in columns)
    row = Values(columns, np.zeros((1, len(columns) - words)), np.full((1, words), "", object))
    if not saved.classes:
        return model.encode(row).size > 0
    return model.probabilities(row).shape == (1, len(saved.classes))
