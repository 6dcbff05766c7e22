"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from sugar_cli.core.forks import apart
from sugar_cli.core.parallel import threads, together
from sugar_cli.methods.base import Progress
from sugar_cli.model.choices import Choices
from sugar_cli.model.model_file import TableModel
from sugar_cli.model.training import Examples, Training
from sugar_cli.study.assess import assessment
from sugar_cli.study.assess.assessment import ErrorEstimate, PairEstimate
from sugar_cli.study.assess.cautions import Caution, cautions, has_chosen_labels
from sugar_cli.study.table_input import Request, read_input
from sugar_cli.tables.reader import Table

_BAR = "{l_bar}{bar}| {remaining} left"
_FORKED_CELLS = 10_000_000  # each fold copies the table, and only threads take turns at that


class _Bar(tqdm):
    monitor_interval = 0  # tqdm's own thread would rule out a fork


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
    choices.refuse_ignored(training.method, training.problem)
    if warning := training.pair_warning():
        note(warning)
    main_settings = training.method.main_settings(labelled=bool(classes))
    seconds, folds = sum(training.seconds), assessment.affordable_folds(training)
    prepared = [training]
    del training  # so that its encoded copy of the table is freed as soon as it has run

    plan = (assessment.error_plan if classes else assessment.auc_plan)(examples, choices, folds)
    tasks = [lambda report: prepared.pop().run(report), *plan.tasks]
    with progress_bar("Training") as progress:
        if math.prod(examples.x.shape) <= _FORKED_CELLS:
            model, *scores = apart(tasks, choices.jobs, progress)
        else:
            with threads(choices.jobs):
                model, *scores = together(tasks, progress)
    found: Any = plan.estimate(scores)
    estimate, pair_estimate = (found, None) if classes else (None, found)
    with threads(choices.jobs):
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
    with _Bar(desc=title, total=100, miniters=1, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress
