"""`sugar cache`."""

from pathlib import Path

import click
from click.core import ParameterSource

from sugar_cli.cli.options import FOLDER


@click.command(short_help="Show or clear the caches of training stages and of embeddings.")
@click.option(
    "--out",
    type=FOLDER,
    default="results",
    show_default=True,
    help="Results folder. If it is given, the embeddings are neither shown nor cleared.",
)
@click.option("--embeddings", is_flag=True, help="Show or clear the embeddings alone.")
@click.option("--clear", is_flag=True, help="Delete what is shown.")
@click.pass_context
def cache(context: click.Context, out: Path, embeddings: bool, clear: bool) -> None:
    """Show the size of sugar's two caches, or clear them. Clearing loses no results or models.

    `sugar run` stores each stage, such as a pre-trained layer or a neighbour graph, in its results
    folder, so that other trials can reuse it.

    The embeddings of your texts and pictures are kept so that none is computed twice. They are in
    ~/.cache/sugar, or in the folder that SUGAR_CACHE_DIR names.

    \b
    Examples:
      sugar cache
      sugar cache --clear --embeddings
      sugar cache --clear --out results
    """
    from sugar_cli.features.pretrained.cache import VectorCache, cache_folder
    from sugar_cli.lab.store.stages import StageCache

    def show(folder: Path, files: list[Path], count: int, noun: str) -> None:
        size = sum(path.stat().st_size for path in files)
        if clear:
            for path in files:
                path.unlink(missing_ok=True)
        amount = f"{count:,} {noun}{'s' * (count != 1)}, {size / 1e6:,.1f} MB"
        click.echo(f"Removed {amount}, from {folder}" if clear else f"{folder}: {amount}")

    has_out = context.get_parameter_source("out") is not ParameterSource.DEFAULT
    if has_out or not embeddings:
        stages = StageCache(out, click.echo)
        files = stages.files()
        show(stages.folder, files, len(files), "stage")
    if embeddings or not has_out:
        count = sum(map(len, VectorCache.every()))
        show(cache_folder(), VectorCache.files(), count, "embedding")
