"""Measure `sugar suggest`: `python -m benchmarks.suggest COMMAND`.

docs/appendix/table-results.md gives the results of `bias`. Set OMP_NUM_THREADS=1 for `time`.
"""

import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.commands import timed
from sugar_cli.core.arrays import Integers
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.labelling import CHOSEN, MODEL
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark
from sugar_cli.lab.report.results.runs import load_run
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.study.assess.assessment import train_and_assess
from sugar_cli.study.assess.cautions import cautions
from sugar_cli.tables.labels import UNLABELLED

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


def judged(table: LabelledTable, labelled: Integers, choices: Choices) -> dict[str, float]:
    """What `sugar fit` says of the model, beside what the test rows say. All are percentages."""
    train, test = TableBenchmark(table).parts(choices.seed)
    classes, known = np.unique(table.y[train[labelled]], return_inverse=True)
    labels = np.full(len(train), UNLABELLED)
    labels[labelled] = known
    examples = Examples(table.x[train], labels, len(classes))
    assessed = train_and_assess(examples, choices, print)
    model, estimate = assessed.model, assessed.estimate
    assert estimate
    probabilities = model.probabilities(table.x[test])
    predicted, mistakes = classes[probabilities.argmax(axis=1)], estimate.held_out.mistakes
    error, (low, high) = np.mean(predicted != table.y[test]), mistakes.interval
    warnings = cautions(model, examples, list(map(str, classes)), estimate)
    largest = np.bincount(table.y).argmax()
    shares = {
        "estimated error": mistakes.rate,
        "test error": error,
        "estimate too high": mistakes.rate > error,
        "test error below the interval": error < low,
        "test error above the interval": error > high,
        "error that the probabilities imply": 1 - probabilities.max(axis=1).mean(),
        "largest class, of the test rows": np.mean(table.y[test] == largest),
        "largest class, of the labels": np.mean(classes[known] == largest),
        "largest class, of the predictions": np.mean(predicted == largest),
        "largest class, mean probability": probabilities[:, classes == largest].sum(axis=1).mean(),
        "warned without --answers": any(warning.limits_estimate for warning in warnings),
    }
    return {name: 100 * float(share) for name, share in shares.items()}


@main.command()
@click.option("--data-dir", type=click.Path(path_type=Path), default="data", show_default=True)
@click.option(
    "--results", type=click.Path(exists=True, path_type=Path), default="results/reference"
)
@click.option("--labels", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def bias(data_dir: Path, results: Path, labels: int, seed: int) -> None:
    """How far the labels of `sugar run suggest` mislead `sugar fit`, on the develop tables."""
    run = load_run(results / "suggest")
    assert run
    rows, choices = {}, Choices(MODEL, {}, seed)
    for trial in run.cell(variant="suggest", labels=labels, seed=seed).rows:
        if trial.dataset in TABLES and TABLES[trial.dataset].part == "develop":
            table, chosen = load_table(trial.dataset, data_dir), run.plot_data(trial)[CHOSEN]
            rows["suggest", trial.dataset] = judged(table, chosen, choices.for_chosen_labels())
            rows["random", trial.dataset] = judged(table, np.arange(labels), choices)
    frame = pd.DataFrame.from_dict(rows, orient="index")
    click.echo(frame.loc["suggest"].round(1).to_csv())
    click.echo(frame.groupby(level=0).mean().T.round(1).to_string())


if __name__ == "__main__":
    main()
