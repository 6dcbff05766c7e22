"""Run each SPEC afresh, and compare the estimate of `--dry-run` with the CPU time that it took."""

import tempfile
from pathlib import Path

import click

from benchmarks.commands import timed
from sugar_cli.lab.forecast import cpu_seconds
from sugar_cli.lab.runner import load_experiments
from sugar_cli.methods.cost import slowdown

_JOBS = 2


@click.command(help=__doc__)
@click.argument("specs", nargs=-1, required=True, metavar="SPEC...")
@click.option("--profile", default="quick", show_default=True)
@click.option("--only", multiple=True, metavar="KEY=VALUE", help="As in sugar run.")
@click.option("--data-dir", default="data", envvar="SUGAR_DATA_DIR", type=Path)
def main(specs: tuple[str, ...], profile: str, only: tuple[str, ...], data_dir: Path) -> None:
    pairs = [(key, value) for key, _, value in (each.partition("=") for each in only)]
    options = ["--profile", profile, "--data-dir", data_dir, *(f"--only={each}" for each in only)]
    click.echo("experiment,estimated_seconds,measured_seconds,ratio")
    for spec in specs:
        with tempfile.TemporaryDirectory() as out:
            [experiment] = load_experiments([spec], profile, [], pairs, data_dir, Path(out))
            slowdown.cache_clear()  # each real command times the machine anew
            estimated = cpu_seconds(experiment.prepare(), _JOBS)
            measured = timed("run", spec, *options, "--jobs", _JOBS, "--out", out).cpu_seconds
        click.echo(f"{spec},{estimated:.1f},{measured:.1f},{estimated / measured:.2f}")


if __name__ == "__main__":
    main()
