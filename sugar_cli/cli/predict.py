"""`sugar predict`."""

import shlex
from pathlib import Path

import click

from sugar_cli.cli.user_files import INPUT, check_output, csv_output_option, open_table, write_csv
from sugar_cli.core.errors import SugarError


@click.command(short_help="Predict the class of each row of a table.")
@click.argument("model", type=INPUT)
@click.argument("data", type=INPUT)
@csv_output_option
def predict(model: Path, data: Path, output: Path | None) -> None:
    """Write CSV with each row's id, its `prediction` and a probability for each class.

    MODEL comes from `sugar fit`. The columns of DATA are matched by name, in any order, and a
    label column is ignored.

    \b
    Example:
      sugar predict model.sugar new.csv -o predictions.csv
    """
    check_output(output, model, data)

    from sugar_cli.estimators.model_file import read_model
    from sugar_cli.estimators.table_output import predictions

    saved = read_model(model)
    if not saved.classes:
        command = shlex.join(["sugar", "encode", str(model), str(data)])
        raise SugarError(
            f"{model} was trained with no labels, so it has no classes. For its features: {command}"
        )
    write_csv(output, predictions(saved, open_table(data, saved.columns)))
