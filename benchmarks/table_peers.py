"""Choose one setting for each peer of the table benchmark, on the `develop` tables alone.

    python -m benchmarks.table_peers [PEER...] [--data-dir DIR] [--out FILE]

The seeds are not the benchmark's. A peer's best candidate is the one with the least mean test
error over the tables, label counts and seeds. Among those within 0.1 points of that, the least
log-loss decides. The file gets a row for every candidate, and keeps the rows of the peers that
were not asked for.
"""

import csv
import io
import json
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
from threadpoolctl import threadpool_limits

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import write_text
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark, log_loss
from sugar_cli.methods.base import Problem
from sugar_cli.methods.registry import build
from sugar_cli.model.trainer import run_stage

RESULTS = Path(__file__).with_name("table_peers.csv")
LABELS = 20, 50, 200
FIRST_SEED = 50
TIE = 0.1  # points of error


def grid(**values: list[Any]) -> list[dict[str, Any]]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


# A forest is searched with 100 trees, and run with more.
_FORESTS = [
    *grid(trees=[100], max_features=["sqrt", 0.3, 0.6], min_samples_leaf=[1]),
    *grid(trees=[100], max_features=["sqrt", 0.6], min_samples_leaf=[2]),
]
# The number of seeds, which is smaller for the slow peers, and the candidates.
SEARCHES: dict[str, tuple[int, list[dict[str, Any]]]] = {
    "logistic": (3, grid(c=[0.1, 0.3, 1, 3, 10, 30])),
    "random-forest": (2, _FORESTS),
    "extra-trees": (2, _FORESTS),
    "svm-calibrated": (2, grid(c=[1, 3, 10, 30], gamma_scale=[0.125, 0.25, 0.5, 1])),
    "gradient-boosting": (1, grid(max_features=[0.1, 0.3], min_samples_leaf=[2, 5])),
    "label-spreading": (
        1,
        [
            *grid(kernel=["knn"], neighbours=[5, 10, 20], alpha=[0.2, 0.8]),
            *grid(kernel=["rbf"], gamma_scale=[10, 30], alpha=[0.2, 0.8]),
        ],
    ),
    "self-training": (
        1,
        [
            *grid(base=["logistic"], c=[1, 10], threshold=[0.7, 0.9, 0.99]),
            *grid(base=["extra-trees"], threshold=[0.8, 0.95]),
        ],
    ),
}


def problems(data_dir: Path, seeds: int) -> Iterator[tuple[Problem, Split, int]]:
    """Each problem with its test rows and seed. Labels of a single class tell no setting apart."""
    for name in (name for name, entry in TABLES.items() if entry.part == "develop"):
        table = TableBenchmark(load_table(name, data_dir))
        train_rows, test_rows = table.sizes
        for labels, seed in product(LABELS, range(FIRST_SEED, FIRST_SEED + seeds)):
            counts = {"labels": labels, "train_rows": train_rows, "test_rows": test_rows}
            rows = table.rows(counts, seed)
            if not table.trivial_outcome(rows.problem):
                yield rows.problem, rows.test(), seed


def score(
    peer: str, settings: dict[str, Any], drawn: list[tuple[Problem, Split, int]]
) -> dict[str, Any]:
    [stage], start, errors, losses = build(peer, settings).stages(), time.process_time(), [], []
    for problem, test, seed in drawn:
        predict = run_stage(stage, problem, seed).probabilities
        assert predict
        probabilities = predict(test.x)
        errors.append(100 * np.mean(probabilities.argmax(axis=1) != test.y))
        losses.append(log_loss(probabilities, test.y))
    return {
        "peer": peer,
        "settings": json.dumps(settings),
        "trials": len(drawn),
        "error": f"{np.mean(errors):.2f}",
        "log_loss": f"{np.mean(losses):.3f}",
        "seconds": f"{time.process_time() - start:.0f}",
    }


def best_of(rows: list[dict[str, Any]]) -> dict[str, Any]:
    least = min(float(row["error"]) for row in rows)
    tied = [row for row in rows if float(row["error"]) <= least + TIE]
    return min(tied, key=lambda row: float(row["log_loss"]))


def replace_rows(path: Path, peer: str, rows: list[dict[str, Any]]) -> None:
    old = csv.DictReader(path.read_text("utf-8").splitlines()) if path.exists() else ()
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows([*(row for row in old if row["peer"] != peer), *rows])
    write_text(path, text.getvalue())


@click.command(help=__doc__)
@click.argument("peers", type=click.Choice(list(SEARCHES)), nargs=-1)
@click.option("--data-dir", type=Path, default="data", envvar="SUGAR_DATA_DIR")
@click.option("--out", type=Path, default=RESULTS)
def main(peers: tuple[str, ...], data_dir: Path, out: Path) -> None:
    for peer in peers or SEARCHES:
        seeds, candidates = SEARCHES[peer]
        try:
            drawn = list(problems(data_dir, seeds))
        except SugarError as error:
            raise click.ClickException(str(error)) from error
        with threadpool_limits(1):
            rows = [score(peer, settings, drawn) for settings in candidates]
        replace_rows(out, peer, rows)
        click.echo("{peer}: {settings}, with an error of {error}%.".format(**best_of(rows)))


if __name__ == "__main__":
    main()
