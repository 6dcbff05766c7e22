"""Test errors on generated tables: `python -m benchmarks.tables clues`."""

import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.table_samples import CLUES, with_clue
from sugar_cli.core.arrays import Integers
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.reader import read_table
from sugar_cli.tables.values import Values

TEST_SHARE = 0.3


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


if __name__ == "__main__":
    main()
