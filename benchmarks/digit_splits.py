"""Why a rebuilt set's test error is above its validation error: the digits, or the lack of a refit.

    python -m benchmarks.digit_splits DATASET METHOD [--shuffles N] [--data-dir DIR]

The method takes the settings and the first seed of its reference result in table3. It is trained
again with the validation rows added, and again on rows that are dealt to the splits at random.
"""

from pathlib import Path

import click
import numpy as np

from sugar_cli.cli.options import data_dir_option
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.lab.data.cache import load_dataset
from sugar_cli.lab.data.recipes import DIGIT_RECIPES
from sugar_cli.lab.protocol.base import mistakes, random_order
from sugar_cli.lab.report.results.trials import read_trials
from sugar_cli.lab.store.records import Record, find_record
from sugar_cli.lab.store.reference import reference_folder
from sugar_cli.lab.store.trials_csv import FILE_NAME
from sugar_cli.methods.base import Method, Outcome, Problem, Streams
from sugar_cli.methods.registry import build, setting_names

# Each method's entry in table3 that learns from the training rows alone.
_ENTRIES = {"sugar-3": "sugar-3", "svm-rbf": "svm-rbf/same-rows"}


def reference_record(dataset: str, method: str) -> Record:
    folder, wanted = reference_folder() / "table3", (dataset, _ENTRIES[method], "paper")
    rows = read_trials(folder / FILE_NAME)
    first = next(row for row in rows if (row.dataset, row.label, row.profile) == wanted)
    record = find_record(folder, first.trial_id)
    assert record
    return record


def joined(*splits: Split) -> Split:
    return Split(np.concatenate([s.x for s in splits]), np.concatenate([s.y for s in splits]))


def dealt(data: Dataset, seed: int) -> list[Split]:
    """Training, validation and test splits of the usual sizes, drawn from all the rows."""
    rows = joined(data.train, data.valid, data.test)
    cuts = np.cumsum([len(data.train), len(data.valid)])
    return [rows.take(part) for part in np.split(random_order(len(rows), [seed]), cuts)]


def errors(method: Method, seed: int, train: Split, valid: Split, test: Split) -> list[float]:
    """The validation error, if there are such rows, and the test error."""
    known = Supervision(np.arange(len(train)), train.y, int(train.y.max()) + 1)
    problem, outcome = Problem(train.x, known, valid), Outcome()
    for place, stage in enumerate(method.stages()):
        outcome = stage.run(problem, outcome.arrays, Streams.of(seed, place))
    return [100 * float(mistakes(outcome, split).mean()) for split in (valid, test) if len(split)]


@click.command(help=__doc__)
@click.argument("dataset", type=click.Choice(list(DIGIT_RECIPES)), metavar="DATASET")
@click.argument("method", type=click.Choice(list(_ENTRIES)), metavar="METHOD")
@click.option("--shuffles", type=click.IntRange(0), default=1, show_default=True)
@data_dir_option
def main(dataset: str, method: str, shuffles: int, data_dir: Path) -> None:
    try:
        data = load_dataset(dataset, data_dir)
    except SugarError as error:
        raise click.ClickException(str(error)) from error
    record = reference_record(dataset, method)
    if data.content_hash != record.data_hash:
        raise click.ClickException(f"Your {dataset} is not the set of the reference results.")
    names = setting_names(method) & record.settings.keys()
    settings = {name: record.settings[name] for name in names}
    click.echo(f"In order: valid {record.valid_error:.2f}, test {record.test_error:.2f}")
    blocks = 100 * record.plot_data["test_mistakes"].array().reshape(-1, len(data.valid)).mean(1)
    click.echo(f"Blocks of {len(data.valid):,} consecutive test rows: sd {blocks.std(ddof=1):.2f}")

    for shuffle in range(shuffles):
        valid, test = errors(build(method, settings), record.seed, *dealt(data, shuffle))
        click.echo(f"Shuffle {shuffle}: valid {valid:.2f}, test {test:.2f}")

    # A refit has no rows left to stop by, so it runs for as many epochs as were best before.
    if best := record.metrics.get("best_epoch"):
        settings["finetune_epochs"] = int(best)
    rows, no_rows = joined(data.train, data.valid), data.valid.take(np.arange(0))
    [test] = errors(build(method, settings), record.seed, rows, no_rows, data.test)
    click.echo(f"In order, refitted: test {test:.2f}")


if __name__ == "__main__":
    main()
