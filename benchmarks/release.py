"""The CPU time of whole `fit` and `predict` commands, beside an earlier release in the same run.

Both run in this Python environment. Each predicts with a model that it has trained itself.
"""

import multiprocessing
import subprocess
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any

from benchmarks.commands import Usage, timed
from benchmarks.large_samples import LABEL
from benchmarks.table_samples import write_mixed, write_numbers, write_texts

PROJECT = Path(__file__).parents[1]
_FEWEST_ROWS = 500


@dataclass(frozen=True)
class Case:
    """It times `fit`, or `predict` if the model has `training_rows` of its own."""

    write: Callable[[Path, int, int], None]  # given the file, its rows and a seed
    rows: int
    training_rows: int = 0
    fit_options: tuple[str, ...] = ()
    report: bool = False
    rounds: int = 2  # the fastest counts
    our_options: tuple[str, ...] = ()  # of `fit`, which the release does not have


CASES = {
    "fit-20000": Case(write_numbers, 20_000),
    "fit-text-2000": Case(write_texts, 2000, our_options=("--encoder", "words")),
    "fit-report-2000": Case(write_numbers, 2000, report=True),
    "predict-100000": Case(write_numbers, 100_000, training_rows=2000),
    # A row takes as long to predict however briefly this model was trained.
    "predict-million": Case(
        write_mixed, 1_000_000, 5000, ("--method", "sugar-plus", "--set", "steps=10"), rounds=1
    ),
}


def measure(names: Collection[str], against: str, share: float) -> Iterator[dict[str, Any]]:
    """`against` is a git revision or a checkout's folder. Each table has `share` of its rows."""
    # Linux counts this process's peak memory towards a command's, so another writes the tables.
    with (
        tempfile.TemporaryDirectory() as temporary,
        multiprocessing.get_context("spawn").Pool(1) as pool,
    ):
        folder = Path(temporary)
        checkouts = PROJECT, _checkout(against, folder / "release")
        for name in names or CASES:
            case = CASES[name]
            rows = max(_FEWEST_ROWS, round(share * case.rows))
            ours, theirs = _compare(case, rows, checkouts, folder / name, pool)
            yield {
                "case": name if rows == case.rows else f"{name} (reduced to {rows} rows)",
                "peer": against,
                "ratio": theirs.cpu_seconds / ours.cpu_seconds,
                "seconds": ours.cpu_seconds,
                "peer_seconds": theirs.cpu_seconds,
                "megabytes": ours.megabytes,
            }


def _checkout(release: str, folder: Path) -> Path:
    if Path(release, "sugar_cli").is_dir():
        return Path(release).resolve()
    folder.mkdir()
    command = ["git", "-C", str(PROJECT), "archive", release, "sugar_cli"]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _compare(
    case: Case, rows: int, checkouts: tuple[Path, Path], folder: Path, pool: Pool
) -> list[Usage]:
    folder.mkdir()
    numbers = count()

    def new_file(suffix: str) -> Path:
        return folder / f"{next(numbers)}{suffix}"

    def table(rows: int, seed: int) -> Path:
        pool.apply(case.write, (path := new_file(".csv"), rows, seed))
        return path

    def fit(checkout: Path, data: Path, model: Path) -> Usage:
        options = *case.fit_options, *(("--report", new_file(".html")) if case.report else ())
        options += case.our_options if checkout == PROJECT else ()
        return timed("fit", data, "--label", LABEL, *options, "-o", model, checkout=checkout)

    def run(checkout: Path, data: Path) -> Usage:
        if not case.training_rows:
            return fit(checkout, data, new_file(".sugar"))
        return timed("predict", models[checkout], data, "-o", new_file(".csv"), checkout=checkout)

    models = {checkout: new_file(".sugar") for checkout in checkouts}
    if case.training_rows:
        training = table(case.training_rows, seed=0)
        for checkout, model in models.items():
            fit(checkout, training, model)
    small, data = table(_FEWEST_ROWS, seed=1), table(rows, seed=1)
    for checkout in checkouts:
        run(checkout, small)  # this fills the caches of numba and of Python
    rounds = [[run(checkout, data) for checkout in checkouts] for _ in range(case.rounds)]
    return [min(runs, key=lambda usage: usage.cpu_seconds) for runs in zip(*rounds, strict=True)]
