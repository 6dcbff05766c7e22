"""The stage cache: OUT/.stages/KEY.npz, shared by all the experiments under OUT."""

import json
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.files import PARTIAL_SUFFIX, atomic_write
from sugar_cli.lab.store.errors import newer_format
from sugar_cli.lab.store.records import Status

FORMAT = 1
FOLDER = ".stages"
_ABANDONED_AFTER_SECONDS = 600  # a younger partial file may be one that a run is writing


@dataclass(frozen=True)
class StageResult:
    """The end of a chain of stages. `metrics`, `plot_data` and `seconds` cover the whole chain."""

    status: Status = "ok"
    cause: str = ""
    seconds: float = 0.0
    metrics: dict[str, float] = field(default_factory=dict)
    plot_data: Arrays = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)


class StageCache:
    def __init__(self, out: Path, notify: Callable[[str], None]) -> None:
        self.folder, self._notify = out / FOLDER, notify

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def put(self, key: str, result: StageResult) -> None:
        members: dict[str, Any] = {f"arrays/{name}": item for name, item in result.arrays.items()}
        members |= {f"exhibits/{name}": item for name, item in result.plot_data.items()}
        header = {"format": FORMAT, "key": key, "members": list(members)}
        header |= {
            name: getattr(result, name) for name in ("status", "cause", "seconds", "metrics")
        }
        with atomic_write(self.path(key)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr("header.json", json.dumps(header))
            for name, values in members.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values, allow_pickle=False)

    def get(self, key: str) -> StageResult | None:
        path = self.path(key)
        try:
            with zipfile.ZipFile(path) as archive:
                header = json.loads(archive.read("header.json"))
                if header["format"] <= FORMAT:
                    return _unpack(archive, header, key)
        except FileNotFoundError:
            return None
        except Exception:  # zipfile meets a changed byte with any of a dozen kinds of error
            self._notify(f"{path} is damaged. Its stage is computed again.")
            path.unlink(missing_ok=True)
            return None
        raise newer_format(path, header["format"], FORMAT)

    def files(self) -> list[Path]:
        """Every stage, and what killed runs left half written."""
        cutoff = time.time() - _ABANDONED_AFTER_SECONDS
        partials = self.folder.glob(f".*{PARTIAL_SUFFIX}")
        return [*self.folder.glob("*.npz"), *(p for p in partials if p.stat().st_mtime < cutoff)]


def _unpack(archive: zipfile.ZipFile, header: dict[str, Any], key: str) -> StageResult:
    if header["key"] != key or archive.testzip():
        raise ValueError("the name or a checksum is wrong")
    groups: dict[str, Any] = {"arrays": {}, "exhibits": {}}
    for member in header["members"]:
        group, name = member.split("/", 1)
        with archive.open(f"{member}.npy") as file:
            groups[group][name] = np.lib.format.read_array(file, allow_pickle=False)
    status, cause, seconds = header["status"], header["cause"], header["seconds"]
    return StageResult(
        status,
        cause,
        seconds,
        header["metrics"],
        plot_data=groups["exhibits"],
        arrays=groups["arrays"],
    )
