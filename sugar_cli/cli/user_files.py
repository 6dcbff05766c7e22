"""What the commands for a user's table share: their files, and how they write them."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write

if TYPE_CHECKING:
    import pyarrow as pa

    from sugar_cli.study.earlier_outputs import Kind

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)

table_output_option = click.option(
    "-o",
    "--output",
    type=OUTPUT,
    callback=lambda _, __, path: None if path == Path("-") else path,
    help="File to write: .csv, .tsv, .csv.gz, .tsv.gz, .xlsx or .parquet.  [default: CSV on "
    "standard output]",
)
sheet_option = click.option(
    "--sheet",
    metavar="NAME",
    help="The sheet of an xlsx workbook.  [default: the first that has the columns]",
)


def _known_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        if name is not None:
            "a".encode(name)
    except (LookupError, ValueError) as error:
        raise click.BadParameter(
            f"{name!r} is not a text encoding. Some are cp1250, cp1251, shift_jis and gbk."
        ) from error
    return name


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="The text encoding of DATA, such as cp1251 or shift_jis. UTF-8, UTF-16 and Windows-1252 "
    "need none.",
)
jobs_option = click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 4096),
    help="The most cores to train on. It changes no result.  [default: the number of cores]",
)
_READING_OPTIONS = (
    click.option("--label", metavar="COLUMN", help="The column of classes; empty where not known."),
    click.option("--id", metavar="COLUMN", help="A column that names the rows."),
    click.option(
        "--unlabelled",
        metavar="VALUE",
        multiple=True,
        help="A label that means the class is not known, such as NA, -1 or ?.",
    ),
    click.option("--drop", metavar="COLUMN", multiple=True, help="A column to leave out."),
    click.option(
        "--categorical",
        metavar="COLUMN",
        multiple=True,
        help="A column to read as categories, such as numeric codes.",
    ),
    click.option(
        "--many-classes",
        is_flag=True,
        help="Take each value of the label as a class, even if they look like measurements or ids.",
    ),
    sheet_option,
    encoding_option,
    click.option(
        "--answers",
        type=INPUT,
        multiple=True,
        help="A file from `sugar suggest`, with its labels filled in. Repeat it for each round.",
    ),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options for reading a table to learn from, named as the fields of `Request`."""
    for option in reversed(_READING_OPTIONS):
        command = option(command)
    return command


def cores(jobs: int | None) -> int:
    """`jobs`, or else the cores that this process may use, which a container may limit."""
    from joblib import cpu_count

    return jobs or cpu_count()


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output that would be lost or would destroy something."""
    if output is None and sys.stdout is None:
        raise SugarError("Standard output is closed. Name a file for the result with -o.")
    if output is None:
        return
    if output.exists() and not output.is_file():
        raise SugarError(f"Cannot write {output}: it is not a regular file.")
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise SugarError(f"{output} is also an input. Give the output another name.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SugarError(f"Cannot write {output}: {folder} is not a folder that can be written to.")


def followed(output: Path) -> Path:
    """The file behind a link, so that the file is replaced and the link stays."""
    return Path(os.path.realpath(output)) if output.is_symlink() else output


def table_writer(
    output: Path | None, kind: "Kind", id_name: str | None = None
) -> Callable[[Iterable["pa.RecordBatch"]], None]:
    """Refuse now what cannot be written or must not be replaced, and return what writes it."""
    from sugar_cli.study.earlier_outputs import replacement_check
    from sugar_cli.study.table_output import DIGITS
    from sugar_cli.tables.files.writing import format_of, write_table

    form, is_sheet = format_of(output), kind == "sheet"
    digits = None if is_sheet else DIGITS

    def to_standard_output(blocks: Iterable["pa.RecordBatch"]) -> None:
        """All of it or none: a bad row may come after a million good ones."""
        with tempfile.TemporaryFile() as spool:
            write_table(spool, form, blocks, digits)
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    if output is None:
        return to_standard_output
    check_again = replacement_check(output, kind, id_name)

    def to_file(blocks: Iterable["pa.RecordBatch"]) -> None:
        with atomic_write(followed(output)) as file:
            write_table(file, form, blocks, digits, for_excel=is_sheet)
            check_again()

    return to_file
