"""Check each data recipe by comparing an RBF SVM's error with that published for the real set.

    python -m benchmarks.recipes [NAME...] [--data-dir DIR]

Only mnist has to be fetched. Every set is built from its recipe, even if the original is cached.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import click
import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from sugar_cli.cli.options import data_dir_option
from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.cache import load_dataset
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.recipes import build_digits, build_shapes

_TEST_BLOCK_ROWS = 5000  # the whole test kernel would take 4.8 GB
WITH_RECIPES = [name for name, entry in CATALOGUE.items() if entry.substitute]


@dataclass(frozen=True)
class Check:
    penalty: float
    gamma: float
    test_error: float


def check(train: Split, valid: Split, test: Split) -> Check:
    """Choose γ and then C on the validation rows, refit on both splits, and score the test rows."""
    x, y = np.concatenate([train.x, valid.x]), np.concatenate([train.y, valid.y])
    distances = euclidean_distances(x, squared=True)
    cut = len(train)

    @cache
    def valid_error(penalty: float, gamma: float) -> float:
        kernel = _rbf(distances[:, :cut], gamma)
        return 1 - _fit(penalty, kernel[:cut], train.y).score(kernel[cut:], valid.y)

    gamma = _descend(lambda gamma: valid_error(4, gamma), start=1 / distances[:cut, :cut].mean())
    penalty = _descend(lambda penalty: valid_error(penalty, gamma), start=4)

    svm = _fit(penalty, _rbf(distances, gamma), y)
    predictions = [
        svm.predict(_rbf(euclidean_distances(test.x[rows], x, squared=True), gamma))
        for rows in gen_batches(len(test), _TEST_BLOCK_ROWS)
    ]
    return Check(penalty, gamma, 100 * np.mean(np.concatenate(predictions) != test.y))


def _descend(error: Callable[[float], float], start: float) -> float:
    """Halve or double the value while the error falls. A fixed grid could miss the best one."""
    best = min((start, start / 2, start * 2), key=error)
    return start if best == start else _descend(error, best)


def _rbf(squared_distances: Floats, gamma: float) -> Floats:
    return np.exp(squared_distances * np.float32(-gamma)).astype(np.float64)


def _fit(penalty: float, kernel: Floats, y: Integers) -> SVC:
    return SVC(C=penalty, kernel="precomputed").fit(kernel, y)


def _published_errors() -> dict[str, float]:
    table = files("sugar_cli.lab.report").joinpath("published/table3.csv").read_text()
    rows = csv.DictReader(table.splitlines())
    return {row["dataset"]: float(row["test_error"]) for row in rows if row["method"] == "svm-rbf"}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(WITH_RECIPES), metavar="[NAME]...")
@data_dir_option
def main(names: tuple[str, ...], data_dir: Path) -> None:
    try:
        mnist = load_dataset("mnist", data_dir)
    except SugarError as error:
        raise click.ClickException(str(error)) from error
    published = _published_errors()
    click.echo("| Set | Origin | Pixel mean, sd | C | γ | Error, % | Published | Difference |")
    click.echo("|---|---|---|--:|--:|--:|--:|--:|")
    for name in names or WITH_RECIPES:
        entry = CATALOGUE[name]
        train, valid, test = (
            build_digits(entry, mnist) if entry.from_digits else build_shapes(entry)
        )
        result = check(train, valid, test)
        click.echo(
            f"| {name} | {entry.substitute} | {train.x.mean():.4f}, {train.x.std():.4f} "
            f"| {result.penalty:g} | {result.gamma:.4f} | {result.test_error:.2f} "
            f"| {published[name]:.2f} | {result.test_error - published[name]:+.2f} |"
        )


if __name__ == "__main__":
    main()
