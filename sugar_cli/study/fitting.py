"""Training the model that a user asked for, alone or with all that can be said of it.

`Study` and the estimators both train through these two functions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sugar_cli.core.errors import SugarError
from sugar_cli.methods.base import Progress, no_progress
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.model import Model
from sugar_cli.model.model_file import TableModel
from sugar_cli.model.training import Training
from sugar_cli.study.assess.assessment import Assessed, train_and_assess
from sugar_cli.study.assess.cautions import cautions
from sugar_cli.study.assess.folds import Structure
from sugar_cli.study.summary import Summary, summarise
from sugar_cli.tables.cells.kinds import LeftOut
from sugar_cli.tables.files.source import quoted
from sugar_cli.tables.reader import Table


@dataclass(frozen=True)
class Fitted:
    """A study's model, trained on every row, with all that the report is made from."""

    saved: TableModel
    table: Table
    examples: Examples
    choices: Choices
    assessed: Assessed
    summary: Summary


def about_unlabelled_classes(
    examples: Examples, classes: Sequence[str], choices: Choices
) -> str | None:
    """A warning of the listed classes that have no label and no name to learn from.

    Raises `SugarError` if that leaves fewer than two.
    """
    if not examples.class_texts:
        return None
    known = set(examples.labels.tolist())
    reason = "The names say nothing by themselves, so describe them, or label some rows."
    if examples.has_names and choices.asked.abilities.names:
        known |= {place for place, text in enumerate(examples.class_texts) if text}
    elif examples.has_names:
        reason = f"{choices.method} cannot learn from names, so label some rows."
    elif any(examples.class_texts):
        reason = "A name can be compared only with a column of free text, so label some rows."
    lacking = [name for place, name in enumerate(classes) if place not in known]
    if len(classes) - len(lacking) < 2:
        raise SugarError(
            f"Two classes are needed, but no row has the label {quoted(lacking)}. {reason}"
        )
    if not lacking:
        return None
    return f"No row has the label {quoted(lacking)}, so the model will not predict that. {reason}"


def train(
    examples: Examples,
    choices: Choices,
    warn: Callable[[str], None],
    progress: Progress = no_progress,
    strict: bool = True,
) -> Model:
    """If `strict`, a setting that would have no effect is refused."""
    training = Training(examples, choices)
    if strict:
        choices.refuse_ignored(training.method, training.problem)
    if warning := training.pair_warning():
        warn(warning)
    return training.run(progress)


def assess(
    examples: Examples,
    classes: Sequence[str],
    left_out: Sequence[LeftOut],
    choices: Choices,
    warn: Callable[[str], None],
    progress: Progress = no_progress,
    structure: Structure | None = None,
) -> tuple[Assessed, Summary]:
    structure = structure or Structure()
    assessed = train_and_assess(examples, choices, warn, progress, structure)
    doubts = cautions(assessed, examples, classes) if classes else []
    return assessed, summarise(examples, classes, left_out, choices, assessed, doubts, structure)
