"""`sugar suggest`."""

from pathlib import Path
from typing import Any

import click

from sugar_cli.cli.options import seed_option
from sugar_cli.cli.user_files import (
    DATA,
    check_output,
    jobs_option,
    reading_options,
    table_output_option,
    warn,
)


@click.command(short_help="List the rows of a table that are most worth labelling.")
@click.argument("data", type=DATA)
@table_output_option
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    help="The most rows to list.",
)
@click.option(
    "--find",
    metavar="CLASS",
    help="List the rows that are likeliest to be of this class, and say how much of it is found.",
)
@click.option("--recheck", is_flag=True, help="List the labels that are most likely to be wrong.")
@reading_options
@seed_option("The same seed and data give the same rows.")
@jobs_option
def suggest(
    data: Path,
    output: Path | None,
    count: int,
    find: str | None,
    recheck: bool,
    seed: int,
    jobs: int | None,
    **reading: Any,
) -> None:
    """Write a sheet with the rows of DATA to label next, from the top down.

    Half of the rows are chosen to teach the model most, and half are drawn at random to check it.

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
      sugar suggest table.csv --label kind --find fraud
    """
    if recheck and find is not None:
        raise click.UsageError("--find and --recheck cannot be combined.")
    check_output(output, data, *reading["answers"], reading["classes"])

    from sugar_cli.study.outputs import table_writer
    from sugar_cli.study.study import Study

    table_writer(output, "sheet")  # a wrong output is refused before the table is read
    study = Study(data, **reading, seed=seed, jobs=jobs, warn=warn)
    if recheck:
        study.recheck(count, output or "-")
        return
    if find is not None:
        click.echo(study.found(find), err=True)
    study.suggest(count, output or "-", find)
