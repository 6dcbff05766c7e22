"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from sugar_cli.core.parallel import threads, together
from sugar_cli.estimators import assessment
from sugar_cli.estimators.assessment import ErrorEstimate, PairEstimate
from sugar_cli.estimators.cautions import Caution, cautions, has_chosen_labels
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.estimators.table_input import Request, read_input
from sugar_cli.estimators.training import Choices, Examples, Training
from sugar_cli.methods.base import Progress
from sugar_cli.tables.reader import Table

_BAR = "{l_bar}{bar}| {remaining} left"


@dataclass(frozen=True)
class Fitted:
    """The model, trained on every row, and what is known of it.

    A model with classes may have an `estimate`, and one without may have a `pair_estimate`. One
    training takes about `seconds`. `warnings` were given before it, and `cautions` come after.
    """

    saved: TableModel
    table: Table
    examples: Examples
    choices: Choices
    has_chosen_labels: bool
    main_settings: tuple[str, ...]
    seconds: float
    folds: int
    estimate: ErrorEstimate | None
    pair_estimate: PairEstimate | None
    warnings: list[str]
    cautions: list[Caution]


def fit_table(request: Request, choices: Choices, warn: Callable[[str], None]) -> Fitted:
    warnings: list[str] = []

    def note(warning: str) -> None:
        warnings.append(warning)
        warn(warning)

    given = read_input(request, note)
    table, classes, examples = given.table, given.classes, given.examples
    if chosen := has_chosen_labels(examples, given.answered):
        choices = choices.for_chosen_labels()
    training = Training(examples, choices)
    if warning := training.pair_warning():
        note(warning)
    main_settings = training.method.main_settings(labelled=bool(classes))
    seconds, folds = sum(training.seconds), assessment.affordable_folds(training)
    prepared = [training]
    del training  # so that its encoded copy of the table is freed as soon as it has run

    def assess(progress: Progress) -> tuple[ErrorEstimate | None, PairEstimate | None]:
        if classes:
            return assessment.estimate_error(examples, choices, folds, progress), None
        return None, assessment.estimate_auc(examples, choices, folds, progress)

    tasks: list[Callable[[Progress], Any]] = [lambda report: prepared.pop().run(report), assess]
    with progress_bar("Training") as progress, threads(choices.jobs):
        model, (estimate, pair_estimate) = together(tasks, progress, sizes=(1, folds))
        doubts = cautions(model, examples, classes, estimate, given.answered) if classes else []
    return Fitted(
        saved=TableModel(model, table.columns, classes),
        table=table,
        examples=examples,
        choices=choices,
        has_chosen_labels=chosen,
        main_settings=main_settings,
        seconds=seconds,
        folds=folds,
        estimate=estimate,
        pair_estimate=pair_estimate,
        warnings=warnings,
        cautions=doubts,
    )


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, total=100, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress
