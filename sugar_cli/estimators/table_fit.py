"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sugar_cli.core.errors import SugarError
from sugar_cli.estimators import assessment
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.estimators.table_output import is_output_name
from sugar_cli.estimators.training import Choices, Examples, Training, part_of
from sugar_cli.methods.base import Progress
from sugar_cli.tables.labels import UNLABELLED, doubts_about, number_classes
from sugar_cli.tables.pairs import Pairs, read_pairs
from sugar_cli.tables.reader import Table, read_table

_BAR = "{l_bar}{bar}| {remaining} left"


def fit_table(
    path: Path,
    label: str | None,
    id_name: str | None,
    pairs_path: Path | None,
    choices: Choices,
    warn: Callable[[str], None],
) -> tuple[TableModel, list[str]]:
    """The model, trained on every row, and the lines of a report on it."""
    if id_name and is_output_name(id_name):
        raise SugarError(f"The output has its own column {id_name!r}. Rename the id column.")
    table = read_table(path, label=label, id=id_name)
    classes, examples = _examples(table, pairs_path, warn)
    training = Training(examples, choices)
    if warning := training.pair_warning():
        warn(warning)

    folds = assessment.affordable_folds(training)
    with tqdm(desc="Training", total=100, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        first = 1 / (folds + 1)
        model = training.run(part_of(progress, 0, first))
        report = [_describe_data(examples), _describe_model(training)]
        del training  # and with it a scaled copy of the table
        assess = _report_error if classes else _report_auc
        report += assess(examples, choices, folds, part_of(progress, first, 1))
    return TableModel(model, table.columns, classes), report


def _examples(
    table: Table, pairs_path: Path | None, warn: Callable[[str], None]
) -> tuple[tuple[str, ...], Examples]:
    path = table.source.path
    classes: tuple[str, ...] = ()
    labels = np.full(len(table.x), UNLABELLED)
    # Beside pairs, a label column with nothing in it yet is no mistake.
    if "label" in table.texts and (any(table.texts["label"]) or not pairs_path):
        column = f"{path}: the column {table.columns.label!r}"
        classes, labels = number_classes(table.texts["label"], column)
    if not np.ptp(table.x, axis=0).any():
        raise SugarError(f"{path} has no two rows that differ, so there is nothing to learn.")
    for remark in (*table.doubts(), *doubts_about(classes)):
        warn(remark)
    pairs = read_pairs(pairs_path, table, labels, warn) if pairs_path else Pairs()
    return classes, Examples(table.x, labels, len(classes), pairs)


def _describe_data(examples: Examples) -> str:
    parts = [f"{len(examples.x):,} rows of {examples.x.shape[1]:,} features"]
    if examples.class_count:
        parts.append(f"{len(examples.labelled):,} labelled, in {examples.class_count:,} classes")
    if pairs := examples.pairs:
        similar = pairs.similar.sum()
        parts.append(f"{similar:,} similar and {len(pairs) - similar:,} dissimilar pairs")
    return f"Data: {'; '.join(parts)}."


def _describe_model(training: Training) -> str:
    shown = training.method.main_settings(labelled=len(training.problem.supervision.rows) > 0)
    settings = [f"{name}={training.settings[name]}" for name in shown]
    return f"Model: {', '.join([training.choices.method, *settings])}."


def _report_error(
    examples: Examples, choices: Choices, folds: int, progress: Progress
) -> list[str]:
    estimate = assessment.estimate_error(examples, choices, folds, progress)
    if not estimate:
        return [
            "No estimate of the error: too few labels to hold any out. It takes "
            f"{assessment.LEAST_TO_SCORE}, in classes of two or more.",
            "The model is trained on all labels, on a fixed schedule.",
        ]
    return [
        f"Estimated error, on {estimate.model.rows:,} labelled rows held out from training:",
        f"  {choices.method:<20} {estimate.model}",
        f"  {'logistic regression':<20} {estimate.logistic}",
        "Those rows chose nothing. The model itself is trained on all labels.",
    ]


def _report_auc(examples: Examples, choices: Choices, folds: int, progress: Progress) -> list[str]:
    use = "With no labels, the model serves `sugar encode` but not `sugar predict`."
    if not examples.pairs:
        return ["No estimate: there are no labels (--label) or pairs (--pairs).", use]
    estimate = assessment.estimate_auc(examples, choices, folds, progress)
    if not estimate:
        least = assessment.LEAST_TO_SCORE
        return [f"No estimate of the AUC: too few pairs to hold any out. It takes {least}.", use]
    stand_in = f"Random pairs of rows stand in for {estimate.stand_in} ones, which lowers both."
    return [
        f"AUC on {estimate.pairs:,} held-out pairs (0.5 is chance, 1 is perfect):",
        f"  learned features  {estimate.features:.3f}",
        f"  scaled columns    {estimate.columns:.3f}",
        *([stand_in] if estimate.stand_in else []),
        use,
    ]
