"""How often the interval of `sugar fit` holds the test error: `python -m benchmarks.coverage`.

Each trial follows the protocol of the experiment `tables`, whose tables `sugar fetch-data tables`
gets. Its counts are saved as it ends, so a run can be resumed, and other intervals can be compared
without training again.
"""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from sugar_cli.cli.options import data_dir_option, keys_and_values
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import write_text
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.data.uci import PARTS, TABLES
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark
from sugar_cli.lab.store.plain_yaml import parse_setting
from sugar_cli.methods.default import default_method
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.study.assess import assessment
from sugar_cli.study.assess.cautions import cautions
from sugar_cli.study.assess.held_out import Mistakes, wilson
from sugar_cli.tables.labels import UNLABELLED

KEY = ["method", "table", "labels", "seed"]
COUNTS = ["held_out", "mistakes", "tested", "test_mistakes", "doubted"]
INTERVALS: dict[str, Callable[[int, int], tuple[float, float]]] = {
    "sugar fit": lambda count, rows: Mistakes(count, rows).interval,
    "Wilson": wilson,
    "Clopper-Pearson": lambda count, rows: binomtest(count, rows).proportion_ci(),
    "Wilson, variance x 1.5": lambda count, rows: wilson(count, rows, 1.5),
    "Wilson, variance x 2": lambda count, rows: wilson(count, rows, 2),
    "Wilson, variance x 3": lambda count, rows: wilson(count, rows, 3),
}


def trial(table: LabelledTable, labels: int, choices: Choices) -> list[int]:
    """The `COUNTS`, which are all 0 if `fit` would give no estimate."""
    training_rows, test_rows = TableBenchmark(table).sizes
    order = np.random.default_rng(choices.seed).permutation(len(table.y))
    test, train = order[:test_rows], order[test_rows : test_rows + training_rows]
    classes, known = np.unique(table.y[train[:labels]], return_inverse=True)
    given = np.concatenate((known, np.full(len(train) - labels, UNLABELLED)))
    examples = Examples(table.x[train], given, len(classes))
    if len(classes) < 2 or not assessment.label_folds(examples, choices.seed, 1):
        return [0] * len(COUNTS)
    assessed = assessment.train_and_assess(examples, choices, print)
    model, estimate = assessed.model, assessed.estimate
    assert estimate
    mistakes = estimate.held_out.mistakes
    wrong = classes[model.predict(table.x[test])] != table.y[test]
    found = cautions(model, examples, list(map(str, classes)), estimate)
    doubted = any(caution.limits_estimate for caution in found)
    return [mistakes.rows, mistakes.count, len(test), int(wrong.sum()), int(doubted)]


def coverage(trials: pd.DataFrame) -> pd.DataFrame:
    """For each interval and number of labels, shares of the trials and mean widths in percent.

    The test error is itself an estimate, so even a perfect interval holds it less than 95% of the
    time. `agrees` allows for that, by Newcombe's interval for a difference of two proportions.
    """
    rows = []
    for (name, interval), each in product(INTERVALS.items(), trials.to_dict("records")):
        low, high = interval(each["mistakes"], each["held_out"])
        estimate, test = each["mistakes"] / each["held_out"], each["test_mistakes"] / each["tested"]
        test_low, test_high = wilson(each["test_mistakes"], each["tested"])
        ours, theirs = (high, test_low) if test > estimate else (low, test_high)
        rows.append(
            {
                "interval": name,
                "labels": each["labels"],
                "holds": low <= test <= high,
                "test above": test > high,
                "test below": test < low,
                "agrees": abs(test - estimate) <= np.hypot(ours - estimate, theirs - test),
                "width": high - low,
            }
        )
    groups = pd.DataFrame(rows).groupby(["interval", "labels"], sort=False)
    return (100 * groups.mean()).assign(trials=groups.size())


@click.command(help=__doc__)
@click.option("--part", type=click.Choice(PARTS), default=PARTS[0], show_default=True)
@click.option("--labels", type=click.IntRange(2), multiple=True, default=(50, 200, 1000))
@click.option("--seeds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--method", help="[default: that of `sugar fit`]")
@click.option("--set", "changes", metavar="KEY=VALUE", multiple=True, callback=keys_and_values)
@data_dir_option
@click.option(
    "--counts",
    type=click.Path(dir_okay=False, path_type=Path),
    default="results/coverage.csv",
    show_default=True,
    help="The trials so far. Delete the file after a change to the method.",
)
def main(
    part: str,
    labels: tuple[int, ...],
    seeds: int,
    method: str | None,
    changes: list[tuple[str, str]],
    data_dir: Path,
    counts: Path,
) -> None:
    settings = {name: parse_setting(name, text) for name, text in changes}
    method = method or default_method(settings, guided=True)
    title = " ".join([method, *map("=".join, changes)])
    saved = pd.read_csv(counts)[KEY + COUNTS].to_numpy().tolist() if counts.exists() else []
    done, wanted = {tuple(row[: len(KEY)]): row for row in saved}, []
    for seed, entry in product(range(seeds), TABLES.values()):
        if entry.part != part:
            continue
        table = load_table(entry.name, data_dir)
        for count in (count for count in labels if count <= TableBenchmark(table).sizes[0]):
            wanted.append(key := (title, entry.name, count, seed))
            if key not in done:
                with threadpool_limits(1):
                    done[key] = [*key, *trial(table, count, Choices(method, settings, seed))]
                frame = pd.DataFrame(done.values(), columns=KEY + COUNTS)
                write_text(counts, frame.to_csv(index=False))
                click.echo(" ".join(map(str, done[key])), err=True)
    trials = pd.DataFrame([done[key] for key in wanted], columns=KEY + COUNTS)
    trials = trials[trials.held_out > 0].sort_values("labels")
    if trials.empty:
        raise SugarError("No trial has enough labels for an estimate.")
    click.echo(coverage(trials).to_string(float_format="{:.1f}".format))
    click.echo(
        f"{len(wanted) - len(trials)} more trials have too few labels for an estimate. In "
        f"{trials.doubted.sum()} of {len(trials)}, fit warns that its estimate may not hold."
    )


if __name__ == "__main__":
    try:
        main()
    except SugarError as error:
        raise SystemExit(f"Error: {error}") from error
