"""`sugar suggest`."""

from pathlib import Path
from typing import Any

import click

from sugar_cli.cli.user_files import (
    INPUT,
    check_output,
    cores,
    jobs_option,
    reading_options,
    table_output_option,
    table_writer,
    warn,
)


@click.command(short_help="List the rows of a table that are most worth labelling.")
@click.argument("data", type=INPUT)
@table_output_option
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    help="The most rows to list.",
)
@click.option("--recheck", is_flag=True, help="List the labels that are most likely to be wrong.")
@reading_options
@click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="The same seed and data give the same rows.",
)
@jobs_option
def suggest(
    data: Path,
    output: Path | None,
    count: int,
    recheck: bool,
    seed: int,
    jobs: int | None,
    **reading: Any,
) -> None:
    """Write a sheet with the rows of DATA that are most worth labelling, best first.

    Each line has the row's id (or else its `row` number, from 1), an empty label, a `sheet_key`
    and the row's own cells. Fill in the labels, and give the file to `fit` or `suggest` with
    --answers. The key finds each row again, even if DATA has been sorted since. DATA is read as
    `fit` reads it, needs no labels to start with, and is never changed.

    \b
    Examples:
      sugar suggest table.csv --label kind -o first.csv
      sugar suggest table.csv --label kind --answers first.csv -o second.csv
      sugar fit table.csv --label kind --answers first.csv --answers second.csv -o model.sugar
      sugar suggest table.csv --label kind --recheck
    """
    check_output(output, data, *reading["answers"])

    from sugar_cli.methods.default import default_method
    from sugar_cli.model.choices import Choices
    from sugar_cli.study.labelling.table_suggest import labelling_sheet, recheck_sheet
    from sugar_cli.study.table_input import Request, read_input
    from sugar_cli.tables.files.writing import format_of

    write = table_writer(output, "sheet")
    given = read_input(Request(data, **reading), warn, suggesting=True)
    choices = Choices(default_method({}, guided=True), {}, seed, cores(jobs))
    sheet = recheck_sheet if recheck else labelling_sheet
    write([sheet(given, choices, count, warn, typed=not format_of(output).is_text)])
