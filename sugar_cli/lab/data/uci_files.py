"""The files of the benchmarks' sets: where they are kept, fetching them, and reading them.

They stay as published, and are read as `sugar fit` reads a user's file.
"""

import hashlib
import json
import shlex
import tempfile
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.files import put_in_place
from sugar_cli.features import encoding
from sugar_cli.lab.data.catalogue import BenchmarkEntry
from sugar_cli.lab.data.table import LabelledTable, bytes_to_hash
from sugar_cli.lab.data.texts import TEXTS
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.tables.labels import UNLABELLED, number_classes
from sugar_cli.tables.values import Values

if TYPE_CHECKING:
    import pandas as pd

    from sugar_cli.tables.reader import Table

BENCHMARK_SETS: Mapping[str, BenchmarkEntry] = ChainMap[str, Any](TABLES, TEXTS)
MOST_TEXTS = 3000  # every seed splits the same sample, so that it is embedded only once


def table_path(name: str, data_dir: Path) -> Path:
    entry = BENCHMARK_SETS[name]
    return data_dir / entry.folder / entry.file.name


def origin_of(name: str, data_dir: Path) -> Origin:
    """A file that differs from the published one is used all the same, as the user's."""
    digest = hashlib.sha256(table_path(name, data_dir).read_bytes()).hexdigest()
    return "original" if f"sha256:{digest}" == BENCHMARK_SETS[name].file.checksum else "user"


def fetch_tables(
    entries: Sequence[BenchmarkEntry],
    data_dir: Path,
    mirror: str | None,
    notify: Callable[[str], None],
) -> Iterator[tuple[BenchmarkEntry, Origin | None]]:
    """Yield each table with its origin, or with None if it could not be fetched."""
    from sugar_cli.lab.data.download import Downloader, UnavailableError  # slow to load in a worker

    paths = {entry: table_path(entry.name, data_dir) for entry in entries}
    missing = [entry for entry, path in paths.items() if not path.is_file()]
    if missing:
        for folder in {paths[entry].parent for entry in missing}:
            folder.mkdir(parents=True, exist_ok=True)
        # A folder of its own, so that two fetches at once do not write to one file.
        with tempfile.TemporaryDirectory(prefix=".incoming-", dir=folder) as staging:
            downloader = Downloader(Path(staging), mirror, notify)
            downloader.announce((entry.file,) for entry in missing)
            for entry in missing:
                try:
                    put_in_place(downloader.get((entry.file,))[1], paths[entry])
                except UnavailableError as error:
                    notify(
                        f"{entry.name}: could not get {entry.file.name}.\n{error}\n"
                        f"  If you can get it, put it at {paths[entry]}."
                    )
    for entry, path in paths.items():
        origin = origin_of(entry.name, data_dir) if path.is_file() else None
        if origin == "user":
            notify(
                f"{entry.name}: {path} is not the published file. It is used all the same, with "
                "the origin 'user'. To get the published one, delete it and fetch again."
            )
        yield entry, origin


def load_table(name: str, data_dir: Path) -> LabelledTable:
    path = _fetched(name, data_dir)
    table = _text_table(name, data_dir) if name in TEXTS else _uci_table(name, path)
    classes, y = number_classes(table.texts["label"], f"{path}: the column {table.columns.label!r}")
    if (y == UNLABELLED).any():
        raise SugarError(f"{table.where(int(y.argmin()))} has no class, so it cannot be scored.")
    origin, content = origin_of(name, data_dir), _content_hash(table.x, y)
    return LabelledTable(name, origin, content, len(classes), table.x, y, classes=classes)


def load_texts(name: str, data_dir: Path) -> "pd.DataFrame":
    """All the rows of a text set, of which `load_table` takes the first `MOST_TEXTS`."""
    from sugar_cli.lab.data.text_formats import read_texts

    return read_texts(TEXTS[name], _fetched(name, data_dir))


def _fetched(name: str, data_dir: Path) -> Path:
    path = table_path(name, data_dir)
    if not path.is_file():
        place = [] if data_dir == Path("data") else ["--data-dir", str(data_dir)]
        command = shlex.join(["sugar", "fetch-data", name, *place])
        raise DataMissingError(f"The table {name} is not in {data_dir}. To get it: {command}")
    return path


def _uci_table(name: str, path: Path) -> "Table":
    from sugar_cli.tables.files.formats import open_source  # late, or every worker loads Arrow
    from sugar_cli.tables.files.source import Hints
    from sugar_cli.tables.reader import Options, read_table

    label = open_source(path, Hints((), None, None)).names[-1]
    return read_table(path, Options(TABLES[name].drop), label=label)


def _text_table(name: str, data_dir: Path) -> "Table":
    from sugar_cli.lab.data.text_formats import LABEL
    from sugar_cli.study.frames import open_frame, read_frame
    from sugar_cli.tables.reader import Options

    return read_frame(
        open_frame(load_texts(name, data_dir)[:MOST_TEXTS], name), Options(), LABEL, None
    )


def _content_hash(x: Values, y: Integers) -> str:
    """An encoder reads free text as it was written, so its letter case and spacing count."""
    kinds = [column.kind for column in x.columns]
    cells = (x.raw if "text" in kinds else x.words).tolist()
    content = hashlib.sha256(json.dumps([encoding.revision(x), kinds, cells]).encode())
    content.update(bytes_to_hash(x, y))
    return content.hexdigest()
