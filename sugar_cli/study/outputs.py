"""Writing a model, a report or a table, in place of nothing but an earlier one of its kind."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa

from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.model.model_file import TableModel, model_bytes
from sugar_cli.study.earlier_outputs import Kind, replacement_check
from sugar_cli.tables.files.writing import format_of, is_table_name, write_table

_DIGITS = 7  # of a probability or a feature, where it is spelled out


def model_writer(path: Path) -> Callable[[TableModel], None]:
    """Refuse now what cannot be written or must not be replaced, and return what writes it."""
    write = _writer(path, "model")
    if is_table_name(path):
        raise SugarError(f"{path} is named like a table. Give the model the ending .sugar.")
    return lambda saved: write(model_bytes(saved))


def report_writer(path: Path) -> Callable[[bytes], None]:
    if path.suffix.lower() not in (".html", ".htm"):
        raise SugarError(f"The report is a web page, so its name must end in .html: {path}")
    return _writer(path, "report")


def figures_writer(path: Path) -> Callable[[bytes], None]:
    return _writer(path, "figures")


def table_writer(
    path: Path | None, kind: Kind, id_name: str | None = None
) -> Callable[[Iterable[pa.RecordBatch]], None]:
    """With no path, the table goes to standard output."""
    form, is_sheet = format_of(path), kind == "sheet"
    digits = None if is_sheet else _DIGITS

    def to_standard_output(blocks: Iterable[pa.RecordBatch]) -> None:
        """All of it or none: a bad row may come after a million good ones."""
        with tempfile.TemporaryFile() as spool:
            write_table(spool, form, blocks, digits)
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    if path is None:
        return to_standard_output
    check_again = replacement_check(path, kind, id_name)

    def to_file(blocks: Iterable[pa.RecordBatch]) -> None:
        with atomic_write(_followed(path)) as file:
            write_table(file, form, blocks, digits, for_excel=is_sheet)
            check_again()

    return to_file


def _writer(path: Path, kind: Kind) -> Callable[[bytes], None]:
    check_again = replacement_check(path, kind)

    def write(content: bytes) -> None:
        with atomic_write(_followed(path)) as file:
            file.write(content)
            check_again()

    return write


def _followed(path: Path) -> Path:
    """The file behind a link, so that the file is replaced and the link stays."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path
