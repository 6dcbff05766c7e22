"""`sugar run`."""

from pathlib import Path

import click

from sugar_cli.cli.options import FOLDER, data_dir_option, keys_and_values

_INTERRUPTED = 130


@click.command(short_help="Run experiments, or carry on with them.")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@click.option(
    "--profile",
    metavar="NAME",
    default="paper",
    show_default=True,
    help="paper: full size, with the settings already selected. search: select them again. "
    "quick: a reduced run.",
)
@click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    callback=keys_and_values,
    help="Change `seeds`, `datasets` or a setting, which is then neither swept nor searched. "
    "Lists need no brackets: widths=100,50. The profile is recorded as NAME-modified.",
)
@click.option(
    "--only",
    metavar="KEY=VALUE",
    multiple=True,
    callback=keys_and_values,
    help="Run only some trials. KEY is dataset, method, variant, seed, part (develop or confirm) "
    "or a fixed or swept setting. Repeat a key to allow several values.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 4096),
    help="Stages to run at once, with one thread each.  [default: the number of cores]",
)
@data_dir_option
@click.option("--out", type=FOLDER, default="results", show_default=True, help="Results folder.")
@click.option("--dry-run", is_flag=True, help="List what is done and left, with time and memory.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def run(
    specs: tuple[str, ...],
    profile: str,
    changes: list[tuple[str, str]],
    only: list[tuple[str, str]],
    jobs: int | None,
    data_dir: Path,
    out: Path,
    dry_run: bool,
    scheduler: str | None,
) -> None:
    """Run each SPEC, a YAML file or the name of a shipped experiment.

    Finished work is never repeated: after an interruption, type the same command again. Results
    go to OUT/EXPERIMENT/trials.csv. A spec that names a method of your own runs its code.

    To compare a method with the papers, write a spec with `extends: table3`, and list only that
    method under `methods`.

    Nothing is downloaded: a missing data set is skipped. The exit status is 1 if a spec was
    refused, a data set was skipped, a trial failed or a reported trial diverged. After Ctrl-C it
    is 130.

    \b
    Examples:
      sugar run table3 --profile quick
      sugar run table3 --only dataset=convex --only method=sugar-3 --dry-run
      sugar run my_experiment.yaml --set finetune_rate=0.03
    """
    try:
        from sugar_cli.lab import runner

        experiments = runner.load_experiments(specs, profile, changes, only, data_dir, out)
        if dry_run:
            runner.dry_run(experiments, jobs, click.echo)
        else:
            runner.run_all(experiments, jobs, scheduler, click.echo)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command carries on from here.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
