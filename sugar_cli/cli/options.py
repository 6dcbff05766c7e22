"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def refuse_repeats(command: click.Command, words: list[str]) -> None:
    """Given two values for an option that takes one, click would silently keep the last."""
    options = [each for each in command.params if isinstance(each, click.Option)]
    # A copy of the command, in which every option collects its values as they were typed.
    collectors: list[click.Parameter] = [
        click.Option([*each.opts, f"n{number}"], multiple=True, nargs=each.nargs)
        for number, each in enumerate(options)
        if not (each.is_flag or each.count)
    ]
    copy = click.Command(None, params=collectors, add_help_option=False)
    given = copy.make_context(
        None, list(words), resilient_parsing=True, ignore_unknown_options=True
    ).params
    for number, option in enumerate(options):
        values = list(dict.fromkeys(given.get(f"n{number}") or ()))
        if len(values) > 1 and not option.multiple:
            raise click.UsageError(
                f"{max(option.opts, key=len)} takes one value, but was given both {values[0]!r} "
                f"and {values[1]!r}. Leave one out."
            )


def seed_option(help: str) -> Callable[[Any], Any]:
    seeds = click.IntRange(0, 2**32 - 1)
    return click.option("--seed", metavar="N", type=seeds, default=0, show_default=True, help=help)
