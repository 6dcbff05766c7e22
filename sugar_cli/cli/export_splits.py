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
    folder, splits.csv has one line for each data set, seed and combination of protocol settings.

    \b
    Its columns are:
      format                the version of this layout, which is 1
      dataset, data_origin, seed, split
                            as in trials.csv
      labels, train_rows, valid_rows, test_rows, given_pairs, wrong_pairs
                            how many there are of each
      methods               those that run on the split, with ; between them
      train_x, valid_x, test_x
                            files of features, after any scaling
      train_y, valid_y, test_y
                            files of classes, with -1 for an unlabelled row
      pairs                 a file of two rows of train_x (first and second),
                            and whether they are similar (1 or 0)
      folds                 for a set with published splits, a file with the
                            cross-validation fold of each training row, or -1

    Each file has a header line. Rows, classes and folds are counted from 0. A name is empty if the
    split has no such rows. Files can be large (187 MB for mnist-basic), so use --only.

    A second export to the same folder replaces splits.csv and deletes no data file. It stops if it
    would overwrite a data file that was edited.

    \b
    Examples:
      sugar export-splits table3 --only dataset=rectangles -o splits
      sugar export-splits embed-small --only dataset=g50c -o g50c-splits
    """
    from sugar_cli.lab import export, runner

    [experiment] = runner.load_experiments([spec], profile, changes, only, data_dir, output)
    for line in export.export_splits(experiment, output):
        click.echo(line)
