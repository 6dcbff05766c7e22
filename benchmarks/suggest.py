"""Measure `sugar suggest`: `python -m benchmarks.suggest COMMAND`.

Set OMP_NUM_THREADS=1 for `time`.
"""

import tempfile
from pathlib import Path

import click
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.commands import timed

ROWS, COLUMNS, CLASSES, LABELS = 50_000, 50, 5, 200


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def time() -> None:
    """The whole command's time and peak memory, on a CSV file of 50,000 rows and 50 columns."""
    x, y = make_classification(ROWS, COLUMNS, n_informative=10, n_classes=CLASSES, random_state=0)
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        for labels, options in (0, ()), (LABELS, ()), (LABELS, ("--recheck",)):
            frame.assign(kind=pd.Series(y[:labels], dtype=str)).to_csv(table, index=False)
            output = Path(folder, f"{labels}{len(options)}.csv")
            usage = timed("suggest", table, "--label", "kind", *options, "-o", output)
            case = " ".join([f"{labels} labels", *options])
            click.echo(
                f"{case}: {usage.cpu_seconds:.1f} s of CPU time, {usage.megabytes:.0f} MB of memory"
            )


if __name__ == "__main__":
    main()
