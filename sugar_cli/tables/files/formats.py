"""Choosing the reader of a file, by the ending of its name."""

import re
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files.arff import ArffSource
from sugar_cli.tables.files.arrays import ArraySource
from sugar_cli.tables.files.folder import FolderSource
from sugar_cli.tables.files.parquet import ParquetSource
from sugar_cli.tables.files.source import Hints, Source
from sugar_cli.tables.files.text import TextSource
from sugar_cli.tables.files.workbook import open_sheet

MAX_COLUMNS = 20_000
_WORKBOOKS = ".xlsx", ".xlsm"
_BINARY = *_WORKBOOKS, ".parquet", ".pq", ".npy", ".npz"
NOT_READ = {
    "an old or binary Excel workbook": ".xls .xlsb",
    "an OpenDocument or Numbers spreadsheet": ".ods .numbers",
    "JSON": ".json .jsonl .ndjson",
    "an archive": ".zip .tar .tgz .7z .rar .bz2 .xz .zst",
    "a Feather, Arrow, ORC or Avro file": ".feather .arrow .ipc .orc .avro",
    "a pickle": ".pkl .pickle .joblib",
    "an R data file": ".rds .rda .rdata",
    "an SPSS, Stata or SAS file": ".sav .dta .sas7bdat .xpt",
    "a MATLAB or HDF5 file": ".mat .h5 .hdf5",
    "a database": ".db .sqlite .sqlite3 .duckdb .mdb .accdb",
    "a document": ".pdf .doc .docx .html .htm .xml",
}


def open_source(path: Path, hints: Hints) -> Source:
    if path.is_dir():
        return FolderSource(path, hints)
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        raise SugarError(f"{path} {cause}.")
    source = _open(path, hints)
    source.folder = path.parent
    if len(source.usual) > MAX_COLUMNS:
        raise SugarError(f"{path} has more columns than the limit of {MAX_COLUMNS:,}.")
    return source


def _open(path: Path, hints: Hints) -> Source:
    # As in t.parquet.gzip, a Parquet file is often named for the compression inside it.
    name = re.sub(r"(?<=\.parquet)\.(gzip|snappy|zstd|brotli)$", "", path.name.lower())
    suffix = Path(name.removesuffix(".gz")).suffix
    for kind, suffixes in NOT_READ.items():
        if suffix in suffixes.split():
            raise SugarError(
                f"{path} is {kind}, and {suffix} files cannot be read. Save the table as CSV, "
                "TSV, xlsx, Parquet, ARFF, .npy or .npz."
            )
    if suffix in _BINARY and name.endswith(".gz"):
        raise SugarError(f"{path}: only CSV, TSV and ARFF files may be gzipped. Unpack it first.")
    if suffix in _WORKBOOKS:
        return open_sheet(path, hints)
    if hints.sheet is not None:
        raise SugarError(f"{path} is not an xlsx workbook, so it has no sheet {hints.sheet!r}.")
    if suffix in (".npy", ".npz"):
        return ArraySource(path)
    if suffix in (".parquet", ".pq"):
        return ParquetSource(path)
    return ArffSource(path, hints.encoding) if suffix == ".arff" else TextSource(path, hints)
