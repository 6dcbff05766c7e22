"""Measure `sugar fit` and `predict` on generated tables: `python -m benchmarks.tables COMMAND`.

docs/own-data-results.md gives the results. Set OMP_NUM_THREADS=1 to get its timings.
"""

import os
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.table_samples import CLUES, mixed_table, with_clue
from sugar_cli.core.arrays import Integers
from sugar_cli.model.choices import Choices
from sugar_cli.model.training import Examples, Training
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.reader import read_table
from sugar_cli.tables.values import Values

TEST_SHARE = 0.3
CHUNK_ROWS = 50_000


@click.group(help=__doc__)
def main() -> None:
    pass


def split(rows: int, seed: int) -> tuple[Integers, Integers]:
    """Training and test rows, drawn at random. The first training rows keep their labels."""
    order = np.random.default_rng(seed).permutation(rows)
    tested = round(TEST_SHARE * len(order))
    return order[tested:], order[:tested]


def sugar_error(x: Values, y: Integers, labels: int, seed: int) -> float:
    """The test error, in percent, of the model that `sugar fit` trains by default."""
    train, test = split(len(y), seed)
    classes, known = np.unique(y[train[:labels]], return_inverse=True)
    given = np.concatenate((known, np.full(len(train) - labels, UNLABELLED)))
    model = Training(
        Examples(x[train], given, len(classes)), Choices("sugar-blend", {}, seed)
    ).run()
    return 100 * float(np.mean(classes[model.predict(x[test])] != y[test]))


def show(rows: list[dict[str, object]]) -> None:
    table = pd.DataFrame(rows).groupby("table", sort=False).mean()
    table.loc["mean"] = table.mean()
    click.echo(table.to_string(float_format="{:.2f}".format))


@main.command()
@click.option("--labels", default=100, show_default=True)
@click.option("--seeds", default=3, show_default=True)
def clues(labels: int, seeds: int) -> None:
    """Test errors on generated tables in which one month, word or gap alone tells the class."""
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for clue in CLUES:
            for seed in range(seeds):
                frame, y = with_clue(clue, 1000, seed)
                frame.to_csv(path, index=False)
                error = sugar_error(read_table(path).x, y, labels, seed)
                rows.append({"table": clue, "error": error})
    show(rows)


def run_sugar(*arguments: object) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes. It needs Linux or macOS."""
    command = [sys.executable, "-m", "sugar_cli", *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        raise click.ClickException(f"sugar {arguments[0]} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


@main.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(CHUNK_ROWS))
def predict(sizes: tuple[int, ...]) -> None:
    """Time and peak memory of `sugar predict` on CSV files of SIZES rows of 30 mixed columns."""
    with tempfile.TemporaryDirectory() as folder:
        table, model, output = (Path(folder, name) for name in ("t.csv", "t.sugar", "out.csv"))
        training = mixed_table(5000, seed=0, copies=5)
        training.assign(kind=(training["amount 0"] > 20)[:200]).to_csv(table, index=False)
        # A row takes as long to predict however briefly the model was trained.
        brief = "--method", "sugar-plus", "--set", "steps=10"
        run_sugar("fit", table, "--label", "kind", *brief, "-o", model)
        chunk = mixed_table(CHUNK_ROWS, seed=1, copies=5).to_csv(index=False)
        header, _, lines = chunk.partition("\n")
        for size in sizes or (250_000, 500_000, 1_000_000):
            with table.open("w", encoding="utf-8", newline="") as file:
                file.writelines([f"{header}\n", *[lines] * (size // CHUNK_ROWS)])
            seconds, megabytes = run_sugar("predict", model, table, "-o", output)
            click.echo(
                f"{size // CHUNK_ROWS * CHUNK_ROWS:,} rows, {table.stat().st_size / 1e6:.0f} MB "
                f"of CSV: {seconds:.1f} s of CPU time, {megabytes:.0f} MB of memory"
            )


if __name__ == "__main__":
    main()
