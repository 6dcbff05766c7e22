"""Writing a table, a block of rows at a time, in the format that the ending of its name says."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Literal

import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import FORMULA_START, PLAIN_NUMBER
from sugar_cli.tables.files.formats import NOT_READ
from sugar_cli.tables.files.source import Cells
from sugar_cli.tables.files.spelling import concatenated, literal, spelled
from sugar_cli.tables.files.xlsx import write_workbook

_NOT_WRITTEN = {
    *" ".join(NOT_READ.values()).split(),
    *(".xlsm", ".arff", ".npy", ".npz", ".gzip", ".snappy", ".zstd", ".brotli", ".sugar"),
}


@dataclass(frozen=True)
class Format:
    kind: Literal["csv", "tsv", "xlsx", "parquet"] = "csv"
    gzipped: bool = False

    @property
    def is_text(self) -> bool:
        return self.kind in ("csv", "tsv")


_FORMATS = {
    ".csv": Format("csv"),
    ".tsv": Format("tsv"),
    ".tab": Format("tsv"),
    ".xlsx": Format("xlsx"),
    ".parquet": Format("parquet"),
    ".pq": Format("parquet"),
}


def is_table_name(path: Path) -> bool:
    return _ending(path) in _FORMATS


def format_of(path: Path | None) -> Format:
    """Standard output is CSV, and so is a file whose ending names no format."""
    if path is None:
        return Format()
    found, gzipped = _FORMATS.get(_ending(path), Format()), path.suffix.lower() == ".gz"
    if _ending(path) in _NOT_WRITTEN or (gzipped and not found.is_text):
        raise SugarError(
            f"Cannot write {path} in the format that its name says. Give it the ending .csv, "
            ".tsv, .csv.gz, .tsv.gz, .xlsx or .parquet."
        )
    return Format(found.kind, gzipped)


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def write_table(
    file: IO[bytes],
    form: Format,
    blocks: Iterable[pa.RecordBatch],
    digits: int | None = None,
    for_excel: bool = False,
) -> None:
    """There is at least one block, and all have the same columns.

    Where numbers are spelled out, they are rounded to `digits` significant digits. `for_excel`
    starts a text file with a byte order mark, without which Excel garbles its accents.
    """
    rest = iter(blocks)
    first = next(rest)
    blocks = chain([first], rest)
    if form.kind == "xlsx":
        write_workbook(file, first.schema, blocks, digits)
    elif form.kind == "parquet":
        from pyarrow import parquet

        with parquet.ParquetWriter(file, first.schema) as writer:
            for block in blocks:
                writer.write_batch(block)
    else:
        # With no name and no time in it, the same table gives the same bytes.
        packer = gzip.GzipFile("", "wb", 6, file, mtime=0) if form.gzipped else nullcontext(file)
        with packer as out:
            out.write("\ufeff".encode() if for_excel else b"")
            separator = "\t" if form.kind == "tsv" else ","
            for part in _text(first.schema.names, blocks, separator, digits):
                out.write(part)


def _text(
    names: list[str], blocks: Iterable[pa.RecordBatch], separator: str, digits: int | None
) -> Iterator[bytes]:
    header = _protected(pa.array(names, pa.large_string()), separator)
    yield (separator.join(header.to_pylist()) + "\n").encode()
    for block in blocks:
        columns = [
            _protected(spelled(cells), separator) if _is_text(cells) else spelled(cells, digits)
            for cells in block.columns
        ]
        lines = pc.binary_join_element_wise(*columns, literal(separator))
        yield concatenated(lines, "\n")


def _is_text(cells: Cells) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def _protected(text: Cells, separator: str) -> Cells:
    """`guard` for a whole column, and quotes where a cell needs them."""
    is_formula = pc.and_not(
        pc.match_substring_regex(text, f"^{FORMULA_START}"),
        pc.match_substring_regex(text, f"^(?:{PLAIN_NUMBER})$"),
    )
    if is_formula.true_count:
        text = pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    needs_quotes = pc.match_substring_regex(text, f'["\r\n{separator}]')
    if needs_quotes.true_count:
        quote, inside = literal('"'), pc.replace_substring(text, '"', '""')
        quoted = pc.binary_join_element_wise(quote, inside, quote, literal(""))
        text = pc.if_else(needs_quotes, quoted, text)
    return text
