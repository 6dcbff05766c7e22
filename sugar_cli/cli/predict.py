"""`sugar predict`."""

import gc
import shlex
from pathlib import Path

import click

from sugar_cli.cli.process import loading_libraries
from sugar_cli.cli.user_files import (
    DATA,
    INPUT,
    check_output,
    encoding_option,
    sheet_option,
    table_output_option,
    warn,
)
from sugar_cli.core.errors import SugarError


@click.command(short_help="Predict the class of each row of a table.")
@click.argument("model", type=INPUT)
@click.argument("data", type=DATA)
@table_output_option
@click.option(
    "--accept",
    metavar="ACCURACY",
    type=float,
    help="Add a column `accepted`, which is true for the rows that you need not read. With 90% "
    "confidence, at least this share of them are right. Give a fraction, such as 0.95.",
)
@sheet_option
@encoding_option
def predict(
    model: Path,
    data: Path,
    output: Path | None,
    accept: float | None,
    sheet: str | None,
    encoding: str | None,
) -> None:
    """Write a table with each row's id, its `prediction` and a probability for each class.

    MODEL comes from `sugar fit`. DATA is a table in any format that `fit` reads. Its columns are
    matched by name, in any order, and a label column is ignored. New categories and missing
    values are fine.

    \b
    Examples:
      sugar predict model.sugar new.csv -o predictions.csv
      sugar predict model.sugar new.csv --accept 0.95 -o predictions.csv
    """
    check_output(output, model, data)

    with loading_libraries():
        from sugar_cli.model.cutoffs import cutoff_for
        from sugar_cli.model.model_file import read_model
        from sugar_cli.study.outputs import table_writer
        from sugar_cli.study.predictions import announced, predictions
        from sugar_cli.tables.reader import Stream

    saved = read_model(model)
    if not saved.classes:
        command = shlex.join(["sugar", "encode", str(model), str(data)])
        raise SugarError(
            f"{model} was trained with no labels, so it cannot predict classes. To write its "
            f"learned features instead, run: {command}"
        )
    cutoff = None if accept is None else announced(cutoff_for(saved.cutoffs, accept), warn)
    write = table_writer(output, "predictions", saved.columns.id)
    write(predictions(saved, Stream(data, saved.columns, sheet, encoding), warn, cutoff))
    gc.freeze()  # numba may have been loaded since, and the last collection would walk it all
