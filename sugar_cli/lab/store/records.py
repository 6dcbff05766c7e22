"""Trial records: one JSON file for each trial, named by its key, in EXPERIMENT/records.

A trial that has no such file is looked up in the experiment's archive: see `archive`.
"""

import base64
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.dataset import Origin
from sugar_cli.core.files import PARTIAL_SUFFIX, write_text
from sugar_cli.lab.store.archive import FILE_NAME as ARCHIVE
from sugar_cli.lab.store.archive import read_archive
from sugar_cli.lab.store.errors import DamagedFileError, newer_format

FORMAT = 1
FOLDER = "records"
_REFERENCE = "reference"
_ARRAYS_DROPPED = "arrays_dropped"
Status: TypeAlias = Literal["ok", "diverged", "failed"]


class StoredArray(BaseModel):
    """An array as base64 of its deflated bytes. Booleans are packed eight to a byte first."""

    dtype: str
    shape: list[int]
    data: str

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        raw = np.packbits(values) if values.dtype == bool else values
        data = base64.b64encode(zlib.compress(raw.tobytes(), 9)).decode()
        return cls(dtype=values.dtype.str, shape=list(values.shape), data=data)

    def array(self) -> np.ndarray:
        raw = bytearray(zlib.decompress(base64.b64decode(self.data)))
        if np.dtype(self.dtype) == bool:
            bits = np.unpackbits(np.frombuffer(raw, np.uint8), count=int(np.prod(self.shape)))
            return bits.astype(bool).reshape(self.shape)
        return np.frombuffer(raw, self.dtype).reshape(self.shape)


class Record(BaseModel):
    """The result of one trial. It names no entry or profile, since several may share it."""

    model_config = ConfigDict(populate_by_name=True)

    trial_id: str
    status: Status
    cause: str = ""
    method: str
    dataset: str
    data_origin: Origin
    data_hash: str
    seed: int
    settings: dict[str, Any]
    stages: list[str]
    valid_error: float | None = None
    test_error: float | None = None
    seconds: float = 0
    metrics: dict[str, float] = {}
    provenance: dict[str, Any] = {}
    plot_data: dict[str, StoredArray] = Field({}, alias="exhibits")  # its key in the file

    @property
    def is_from_reference(self) -> bool:
        """Whether it is a copy of a result that is shipped with the package."""
        return _REFERENCE in self.provenance

    @property
    def is_whole(self) -> bool:
        return _ARRAYS_DROPPED not in self.provenance

    def without_arrays(self) -> Self:
        """Only the scores, which is all that a search needs of a losing candidate."""
        if not self.plot_data:
            return self
        provenance = self.provenance | {_ARRAYS_DROPPED: True}
        return self.model_copy(update={"plot_data": {}, "provenance": provenance})


def record_path(experiment_folder: Path, trial_id: str) -> Path:
    return experiment_folder / FOLDER / f"{trial_id}.json"


def write_record(experiment_folder: Path, record: Record) -> None:
    content = {"format": FORMAT} | record.model_dump(by_alias=True)
    content["crc32"] = _checksum(content)
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in content.items())
    write_text(record_path(experiment_folder, record.trial_id), "{\n" + ",\n".join(lines) + "\n}\n")


def read_record(path: Path) -> Record:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            if content.pop("crc32") != _checksum(content) or content["trial_id"] != path.stem:
                raise ValueError("the checksum or the name is wrong")
            return Record.model_validate(content)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise DamagedFileError(f"{path} is damaged.") from error
    raise newer_format(path, content["format"], FORMAT)


def find_record(experiment_folder: Path, trial_id: str) -> Record | None:
    """The trial's own file comes first, since it is newer than the archive."""
    path = record_path(experiment_folder, trial_id)
    if trial_id.isalnum() and path.is_file():
        return read_record(path)
    if line := read_archive(experiment_folder).get(trial_id):
        try:
            return Record.model_validate(json.loads(line))
        except ValueError as error:
            raise DamagedFileError(f"{experiment_folder / ARCHIVE} is damaged.") from error
    return None


def trial_ids(experiment_folder: Path) -> set[str]:
    loose = {path.stem for path in (experiment_folder / FOLDER).glob("*.json")}
    return loose.union(read_archive(experiment_folder))


def read_plot_data(experiment_folder: Path, trial_id: str) -> Arrays:
    """A trial's small arrays. There are none where only trials.csv was kept."""
    record = find_record(experiment_folder, trial_id)
    return {name: stored.array() for name, stored in record.plot_data.items()} if record else {}


def _checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


class Records:
    """One experiment's records, each read at most once.

    `reference` is the folder of shipped results from which it may take finished trials.
    """

    def __init__(
        self, experiment_folder: Path, notify: Callable[[str], None], reference: Path | None = None
    ) -> None:
        self.folder, self._notify, self._reference = experiment_folder, notify, reference
        self._known: dict[str, Record | None] = {}
        self._reported: set[str] = set()

    def get(self, trial_id: str) -> Record | None:
        if trial_id not in self._known:
            self._known[trial_id] = self._read(self.folder, trial_id)
        return self._known[trial_id]

    def put(self, record: Record) -> None:
        write_record(self.folder, record)
        self._known[record.trial_id] = record

    def remove_partials(self) -> None:
        """Delete what a killed run left half written. Only the holder of the lock may call this."""
        for folder in (self.folder, self.folder / FOLDER):
            for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
                path.unlink()

    def find_elsewhere(self, trial_id: str) -> Record | None:
        """The same trial in another experiment of this results folder, or else in the reference.

        A copy of a shipped result is not passed on, or a later reproduction would only copy it.
        """
        # A trial that has a record here is only asked for because that record will not do.
        scores_suffice = self.get(trial_id) is None

        def usable(folder: Path) -> Record | None:
            record = self._read(folder, trial_id)
            if record and record.status != "failed" and (record.is_whole or scores_suffice):
                return record
            return None

        for record in map(usable, self._sibling_folders.get(trial_id, ())):
            if record and not record.is_from_reference:
                return record
        if self._reference and (record := usable(self._reference)):
            provenance = record.provenance | {_REFERENCE: self._reference.name}
            return record.model_copy(update={"provenance": provenance})
        return None

    @cached_property
    def _sibling_folders(self) -> dict[str, list[Path]]:
        """The other experiments' folders that have each trial."""
        folders: dict[str, list[Path]] = {}
        for folder in sorted(self.folder.parent.glob("*/")):
            with suppress(DamagedFileError, PermissionError):
                for trial_id in trial_ids(folder) if folder != self.folder else ():
                    folders.setdefault(trial_id, []).append(folder)
        return folders

    def _read(self, folder: Path, trial_id: str) -> Record | None:
        try:
            return find_record(folder, trial_id)
        except DamagedFileError as error:
            if str(error) not in self._reported:  # one archive holds many trials
                self._reported.add(str(error))
                self._notify(f"{error} What it held counts as not done.")
            return None
