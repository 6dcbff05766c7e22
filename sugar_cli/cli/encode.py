"""`sugar encode`."""

from pathlib import Path

import click

from sugar_cli.cli.user_files import (
    DATA,
    INPUT,
    check_output,
    encoding_option,
    sheet_option,
    table_output_option,
    warn,
)


@click.command(short_help="Write the learned features of each row of a table.")
@click.argument("model", type=INPUT)
@click.argument("data", type=DATA)
@table_output_option
@sheet_option
@encoding_option
def encode(
    model: Path, data: Path, output: Path | None, sheet: str | None, encoding: str | None
) -> None:
    """Write a table with each row's id and its learned features, the model's top hidden layer.

    MODEL comes from `sugar fit`. DATA is a table in any format that `fit` reads. Its columns are
    matched by name, in any order.

    \b
    Example:
      sugar encode model.sugar table.csv -o features.csv
    """
    check_output(output, model, data)

    from sugar_cli.model.model_file import read_model
    from sugar_cli.study.outputs import table_writer
    from sugar_cli.study.predictions import features
    from sugar_cli.tables.reader import Stream

    saved = read_model(model)
    write = table_writer(output, "features", saved.columns.id)
    write(features(saved, Stream(data, saved.columns, sheet, encoding), warn))
