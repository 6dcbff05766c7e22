"""Run the benchmarks, or only the parts that are named."""

import os
from importlib import import_module
from pathlib import Path

import click

from sugar_cli.core.files import write_text

PARTS = "scaling", "steps", "runner", "jobs", "rows", "embedding", "label", "kills", "release"
RESULTS = Path("results/bench.csv")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--case",
    "cases",
    multiple=True,
    help="Time only this step or command, such as plus-step-narrow or fit-20000.",
)
@click.option(
    "--against",
    default="a92ce6e9",
    show_default=True,
    metavar="RELEASE",
    help="The git revision, or the folder of a checkout, that `release` compares with.",
)
@click.option(
    "--share",
    default=1.0,
    type=click.FloatRange(0, 1, min_open=True),
    help="Reduce the tables of `release` to this share of their rows.",
)
def main(parts: tuple[str, ...], cases: tuple[str, ...], against: str, share: float) -> None:
    # The libraries read these as they load, so they are imported only afterwards.
    for library in "OMP", "OPENBLAS", "MKL":
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    import pandas as pd

    from benchmarks.release import CASES

    commands = [case for case in cases if case in CASES]
    steps = [case for case in cases if case not in CASES]
    arguments: dict[str, list[object]] = {"steps": [steps], "release": [commands, against, share]}
    with_cases = ["steps"] * bool(steps) + ["release"] * bool(commands)
    rows = []
    for part in parts or with_cases or PARTS:
        for row in import_module(f"benchmarks.{part}").measure(*arguments.get(part, [])):
            click.echo(f"{row['case']} against {row['peer']}: {row['ratio']:.2f}×", err=True)
            rows.append(row)
    table = pd.DataFrame(rows)
    write_text(RESULTS, table.to_csv(index=False, float_format="%.4g"))
    click.echo(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
