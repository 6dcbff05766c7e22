"""What the commands for a user's table share: their files, and how they write them."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from sugar_cli.core.errors import SugarError

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
DATA = click.Path(exists=True, path_type=Path)  # a table, or a folder of pictures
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
        "--group",
        metavar="COLUMN",
        help="A column of groups, such as patients. The error is then estimated for new groups.",
    ),
    click.option(
        "--time",
        metavar="COLUMN",
        help="A column of dates or numbers. The error is then estimated for later rows.",
    ),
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
        "--classes",
        type=INPUT,
        help="A text file with one class a line, and optionally a colon and a description. Free "
        "text is compared with these, so a class needs no label.",
    ),
    click.option(
        "--many-classes",
        is_flag=True,
        help="Take each value of the label as a class, even if they look like measurements or ids.",
    ),
    sheet_option,
    encoding_option,
    click.option(
        "--encoder",
        metavar="NAME",
        help="The pretrained model that reads free text: its name on the Hugging Face hub, a "
        "folder, or `words` for none.  [default: all-MiniLM-L6-v2, for English]",
    ),
)
_answers_option = click.option(
    "--answers",
    type=INPUT,
    multiple=True,
    help="The answers of `sugar label`, or a sheet from `sugar suggest` with its labels filled in. "
    "Repeat it for each file.",
)


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options for reading a table to learn from, named as the parameters of `Study`."""
    for option in reversed(_READING_OPTIONS):
        command = option(command)
    return command


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    return table_options(_answers_option(command))


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output that would be lost or would destroy something."""
    if output is None and sys.stdout is None:
        raise SugarError("Standard output is closed. Name a file for the result with -o.")
    if output is None:
        return
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise SugarError(f"{output} is also an input. Give the output another name.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SugarError(f"Cannot write {output}: {folder} is not a folder that can be written to.")
