"""`sugar cache`."""

from pathlib import Path

import click

from sugar_cli.cli.options import FOLDER


@click.command(short_help="Show or clear the cache of finished training stages.")
@click.option("--out", type=FOLDER, default="results", show_default=True, help="Results folder.")
@click.option("--clear", is_flag=True, help="Delete the cached stages.")
def cache(out: Path, clear: bool) -> None:
    """Show the size of the cache of finished training stages, or clear it.

    `sugar run` stores each stage, such as a pre-trained layer or a neighbour graph, so that other
    trials can reuse it. Clearing the cache loses no results, but new trials then repeat that work.

    \b
    Examples:
      sugar cache
      sugar cache --clear --out results
    """
    from sugar_cli.lab.store.stages import StageCache

    stages = StageCache(out, click.echo)
    files = stages.files()
    size = sum(path.stat().st_size for path in files)
    if clear:
        for path in files:
            path.unlink(missing_ok=True)
    amount = f"{len(files)} stage{'s' * (len(files) != 1)}, {size / 1e6:,.1f} MB"
    click.echo(f"Removed {amount}, from {stages.folder}" if clear else f"{stages.folder}: {amount}")
