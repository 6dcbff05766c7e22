"""How much a model relies on each column: how far its output moves when the column is shuffled."""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.model.examples import some_of
from sugar_cli.model.model_file import TableModel
from sugar_cli.tables.values import Values

MOST_COLUMNS = 1000  # the time grows with the square of the columns
_PREDICTED_ROWS = 30_000  # for all columns together
_FEWEST_ROWS, _MOST_ROWS = 40, 1000
_SHUFFLE_STREAM = 12


def column_reliance(saved: TableModel, x: Values) -> dict[str, float]:
    """For each column, the mean distance that a row's output moves, largest first.

    For a classifier that is the share of the probability that goes to other classes. For codes it
    is relative to the distance between two random rows. It needs no labels.
    """
    model = saved.model
    count = np.clip(_PREDICTED_ROWS // len(x.columns), _FEWEST_ROWS, _MOST_ROWS)
    x = x[some_of(np.arange(len(x)), count, model.seed)]
    donors = np.random.default_rng([model.seed, _SHUFFLE_STREAM]).permutation(len(x))
    output = model.probabilities if saved.classes else model.encode
    usual = output(x)

    def moved(new: Floats) -> float:
        return float(np.linalg.norm(new - usual, 1 if saved.classes else 2, axis=1).mean())

    whole = 2 if saved.classes else moved(usual[donors]) or 1
    found = {}
    for place, column in sorted(enumerate(x.columns), key=lambda item: item[1].has_words):
        found[column.name] = moved(output(x.with_column_from(place, donors))) / whole
    return dict(sorted(found.items(), key=lambda item: -item[1]))
