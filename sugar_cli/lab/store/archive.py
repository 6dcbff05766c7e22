"""records.jsonl.xz: an experiment's records in one compressed file, as results/reference has them.

The first line is {"format": 1}. Each further line is one record, in the order of their trial ids.
"""

import json
import lzma
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from sugar_cli.core.files import atomic_write
from sugar_cli.lab.store.errors import DamagedFileError, newer_format

FILE_NAME = "records.jsonl.xz"
FORMAT = 1


def write_archive(experiment_folder: Path, records: Iterable[dict[str, Any]]) -> None:
    """The same records always give the same bytes."""
    lines = [{"format": FORMAT}, *sorted(records, key=itemgetter("trial_id"))]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    with atomic_write(experiment_folder / FILE_NAME) as file:
        file.write(lzma.compress(text.encode()))


def read_archive(experiment_folder: Path) -> Mapping[str, bytes]:
    """Each record's JSON, by its trial id. It is empty if the folder has no archive."""
    path = experiment_folder / FILE_NAME
    if not path.is_file():
        return {}
    stat = path.stat()
    return _read(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=32)
def _read(path: Path, version: object) -> dict[str, bytes]:
    """`version` only keeps a replaced file from being answered out of the cache."""
    try:
        header, *lines = lzma.decompress(path.read_bytes()).splitlines()
        found = json.loads(header)["format"]
        if found <= FORMAT:
            return {json.loads(line)["trial_id"]: line for line in lines}
    except (lzma.LZMAError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise DamagedFileError(f"{path} is damaged.") from error
    raise newer_format(path, found, FORMAT)
