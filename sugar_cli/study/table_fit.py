"""What `sugar fit` does: read a table, estimate how well it can be learned, and train."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tqdm import tqdm

from sugar_cli.core.parallel import threads
from sugar_cli.methods.base import Progress
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.model_file import TableModel
from sugar_cli.study.assess import assessment
from sugar_cli.study.assess.assessment import ErrorEstimate, PairEstimate
from sugar_cli.study.assess.cautions import Caution, cautions, has_chosen_labels
from sugar_cli.study.table_input import Request, read_input
from sugar_cli.tables.reader import Table

_BAR = "{l_bar}{bar}| {remaining} left"


class _Bar(tqdm):
    monitor_interval = 0  # tqdm's own thread would rule out a fork


@dataclass(frozen=True)
class Fitted:
    """The model, trained on every row, and what is known of it.

    A model with classes may have an `estimate`, and one without may have a `pair_estimate`.
    `warnings` were given before it, and `cautions` come after.
    """

    saved: TableModel
    table: Table
    examples: Examples
    choices: Choices
    has_chosen_labels: bool
    main_settings: tuple[str, ...]
    assessed: assessment.Assessed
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
    with progress_bar("Training") as progress:
        assessed = assessment.train_and_assess(examples, choices, note, progress)
    model, estimate = assessed.model, assessed.estimate
    with threads(choices.jobs):
        doubts = cautions(model, examples, classes, estimate, given.answered) if classes else []
    return Fitted(
        saved=TableModel(model, table.columns, classes),
        table=table,
        examples=examples,
        choices=choices,
        has_chosen_labels=chosen,
        main_settings=assessed.main_settings,
        assessed=assessed,
        estimate=estimate,
        pair_estimate=assessed.pair_estimate,
        warnings=warnings,
        cautions=doubts,
    )


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with _Bar(desc=title, total=100, miniters=1, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress
