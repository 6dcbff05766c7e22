"""`sugar fit`."""

import os
from itertools import combinations
from pathlib import Path
from typing import Any

import click

from sugar_cli.cli.options import keys_and_values, seed_option
from sugar_cli.cli.process import loading_libraries
from sugar_cli.cli.user_files import (
    DATA,
    INPUT,
    OUTPUT,
    check_output,
    jobs_option,
    reading_options,
    warn,
)
from sugar_cli.core.errors import SugarError


@click.command(short_help="Train a model on your own table.")
@click.argument("data", type=DATA)
@click.option("-o", "--output", metavar="MODEL", type=OUTPUT, required=True, help="File to write.")
@reading_options
@click.option(
    "--pairs",
    type=INPUT,
    help="A CSV file whose lines name two rows (by id, or else by number from 1) and then say "
    "`similar` or `dissimilar`.",
)
@click.option(
    "--method",
    metavar="NAME",
    help="The method, such as sugar-plus, sugar-3, dae or embednn-o.  [default: sugar-blend; "
    "sugar-views with free text or pictures; "
    "sugar-plus with pairs alone; sugar-auto with no labels or pairs, or with a setting that only "
    "it has]",
)
@seed_option("The same seed and data give the same model.")
@click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    callback=keys_and_values,
    help="Fix a setting that would otherwise be chosen to suit the data.",
)
@click.option(
    "--report",
    metavar="FILE.html",
    type=OUTPUT,
    help="Also write a page about the model. Its further trainings take up to about two minutes.",
)
@click.option(
    "--json",
    "figures",
    metavar="FILE",
    type=OUTPUT,
    help="Also write all that is printed as JSON, with the figures in percent.",
)
@jobs_option
def fit(
    data: Path,
    output: Path,
    pairs: Path | None,
    method: str | None,
    seed: int,
    changes: list[tuple[str, str]],
    report: Path | None,
    figures: Path | None,
    jobs: int | None,
    **reading: Any,
) -> None:
    """Train on every row of DATA, with or without a label, and say how far to trust the result.

    DATA is a CSV or TSV file with a header (it may be gzipped), or an xlsx, Parquet, ARFF, .npy or
    .npz file. Its columns may hold numbers, booleans, categories, dates or free text, and values
    may be missing. --unlabelled, --drop, --categorical, --answers and --set may be repeated.

    DATA may also be a folder of pictures. A picture in a subfolder has that subfolder's name as
    its label. In a table, a column of paths to pictures is read as pictures.

    \b
    Examples:
      sugar fit table.csv --label kind -o model.sugar
      sugar fit table.csv --label kind -o model.sugar --report report.html
      sugar fit book.xlsx --label kind --unlabelled NA --drop notes -o model.sugar
      sugar fit table.csv --id name --pairs pairs.csv -o model.sugar
      sugar fit messages.csv --classes classes.txt -o model.sugar
      sugar fit photos -o model.sugar
      sugar fit table.npz --label y --set widths=200,100 -o model.sugar
    """
    settings = dict(changes)
    for name, text in changes:
        if text != settings[name]:
            raise click.UsageError(
                f"--set gives {name} both {text!r} and {settings[name]!r}. Leave one out."
            )
    outputs = {"report": report, "JSON file": figures, "model": output}
    for path in filter(None, outputs.values()):
        check_output(path, data, pairs, reading["classes"], *reading["answers"])
    _check_apart({name: path for name, path in outputs.items() if path})

    with loading_libraries():
        from sugar_cli.lab.store.plain_yaml import parse_setting
        from sugar_cli.study import summary_text
        from sugar_cli.study.outputs import figures_writer, model_writer, report_writer
        from sugar_cli.study.study import Study

    # A wrong output is refused before the table is read.
    if report:
        report_writer(report)
    write_figures = figures_writer(figures) if figures else None
    model_writer(output)
    study = Study(
        data,
        **reading,
        pairs=pairs,
        method=method,
        settings={name: parse_setting(name, text) for name, text in settings.items()},
        seed=seed,
        jobs=jobs,
        require_label=not (reading["answers"] or reading["classes"]),
        warn=warn,
    )
    summary = study.assess()
    study.save(output)
    click.echo("\n".join([*summary_text.lines(summary), f"Wrote {click.format_filename(output)}."]))
    if figures and write_figures:
        write_figures(summary.to_json().encode())
        click.echo(f"Wrote {click.format_filename(figures)}.")
    for caution in summary.cautions:  # last, so that they stand beside the figures that they limit
        warn(str(caution))
    if report:
        study.report(report)
        click.echo(f"Wrote {click.format_filename(report)}.")


def _check_apart(outputs: dict[str, Path]) -> None:
    # No file need exist yet, and some file systems ignore letter case.
    for first, second in combinations(outputs, 2):
        ours, theirs = (Path(os.path.realpath(outputs[n]).casefold()) for n in (first, second))
        if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
            raise SugarError(
                f"The {first} and the {second} cannot both be at {outputs[second]}. Rename one."
            )
