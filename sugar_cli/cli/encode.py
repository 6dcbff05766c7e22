"""`sugar encode`."""

from pathlib import Path

import click

from sugar_cli.cli.user_files import INPUT, check_output, csv_output_option, open_table, write_csv


@click.command(short_help="Write the learned features of each row of a table.")
@click.argument("model", type=INPUT)
@click.argument("data", type=INPUT)
@csv_output_option
def encode(model: Path, data: Path, output: Path | None) -> None:
    """Write CSV with each row's id and its learned features, the model's top hidden layer.

    MODEL comes from `sugar fit`. The columns of DATA are matched by name, in any order.

    \b
    Example:
      sugar encode model.sugar table.csv -o features.csv
    """
    check_output(output, model, data)

    from sugar_cli.estimators.model_file import read_model
    from sugar_cli.estimators.table_output import features

    saved = read_model(model)
    write_csv(output, features(saved, open_table(data, saved.columns)))
