"""Run the benchmarks, or those named: steps, scaling, runner, jobs or rows."""

import os
from importlib import import_module
from pathlib import Path

import click

from sugar_cli.core.files import write_text

PARTS = "scaling", "steps", "runner", "jobs", "rows"
RESULTS = Path("results/bench.csv")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--case", "cases", multiple=True, help="Time only this step, such as plus-step-narrow."
)
def main(parts: tuple[str, ...], cases: tuple[str, ...]) -> None:
    # The libraries read these as they load, so they are imported only afterwards.
    for library in "OMP", "OPENBLAS", "MKL":
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    import pandas as pd

    rows = []
    for part in parts or (("steps",) if cases else PARTS):
        module = import_module(f"benchmarks.{part}")
        for row in module.measure(cases) if part == "steps" else module.measure():
            click.echo(f"{row['case']} against {row['peer']}: {row['ratio']:.2f}×", err=True)
            rows.append(row)
    table = pd.DataFrame(rows)
    write_text(RESULTS, table.to_csv(index=False, float_format="%.4g"))
    click.echo(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
