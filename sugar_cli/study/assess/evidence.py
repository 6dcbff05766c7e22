"""All that the figures are computed from."""

from dataclasses import dataclass

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.study.assess.held_out import HeldOut


@dataclass(frozen=True)
class Evidence:
    """Held-out rows, and the probabilities of a sample of the table's `unlabelled` rows.

    Held-out rows with one number in `groups` may be wrong together, and the `chosen` ones were
    picked by a model. Each line of `by_folds` is a fold's model's prediction of an unlabelled row,
    and the same line of `by_model` is the final model's. A share `beyond` of those rows is unlike
    any held-out row. `label_counts` has each class's labels, held out or not.
    """

    held_out: HeldOut
    groups: Integers
    chosen: Booleans
    by_folds: Floats
    by_model: Floats
    label_counts: Integers
    unlabelled: int
    beyond: float = 0
