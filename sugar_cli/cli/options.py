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


def keys_and_values(
    context: click.Context, option: click.Parameter, words: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The callback of an option that takes KEY=VALUE. `parse_setting` reads a setting's value."""
    pairs = []
    for word in words:
        key, equals, value = (part.strip() for part in word.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"'{word}' is not KEY=VALUE.")
        pairs.append((key, value))
    return pairs
