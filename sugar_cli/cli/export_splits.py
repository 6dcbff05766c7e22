"""`sugar export-splits`."""

from pathlib import Path

import click

from sugar_cli.cli.options import FOLDER, data_dir_option, keys_and_values


@click.command("export-splits", short_help="Write an experiment's exact splits as CSV files.")
@click.argument("spec")
@click.option("-o", "--output", type=FOLDER, required=True, help="Folder for the CSV files.")
@click.option(
    "--profile",
    metavar="NAME",
    default="paper",
    show_default=True,
    help="The profile whose splits to write, as in `sugar run`.",
)
@click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    callback=keys_and_values,
    help="Change a setting such as `labels`, or `seeds` or `datasets`.",
)
@click.option(
    "--only",
    metavar="KEY=VALUE",
    multiple=True,
    callback=keys_and_values,
    help="Write only this dataset, method, variant, seed or value of a swept setting.",
)
@data_dir_option
def export_splits(
    spec: str,
    output: Path,
    profile: str,
    changes: list[tuple[str, str]],
    only: list[tuple[str, str]],
    data_dir: Path,
) -> None:
    """Write the rows, labels and pairs of SPEC's trials, for code in another language.

    SPEC is a YAML file or the name of a shipped experiment. Nothing is trained. In the output
    folder, splits.csv has one line for each split, and names the files that hold its data.

    \b
    Examples:
      sugar export-splits table3 --only dataset=rectangles -o splits
      sugar export-splits embed-small --only dataset=g50c -o g50c-splits
    """
    from sugar_cli.lab import export, runner

    [experiment] = runner.load_experiments([spec], profile, changes, only, data_dir, output)
    for line in export.export_splits(experiment, output):
        click.echo(line)
