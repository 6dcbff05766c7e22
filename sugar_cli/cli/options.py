"""Options that several commands share."""

from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)

data_dir_option = click.option(
    "--data-dir",
    type=FOLDER,
    default="data",
    envvar="SUGAR_DATA_DIR",
    show_default=True,
    show_envvar=True,
    help="Folder of the downloads and their cache.",
)
