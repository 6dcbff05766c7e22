"""Hard example mining: the rows that the network gets most wrong are drawn more often."""

import numpy as np

from sugar_cli.core.arrays import Floats, Integers

_LEAST_ERROR = 1e-3  # so that every row can come up again
_BATCHES_AT_ONCE = 100  # each draw reads all the errors


class HardRows:
    """A row's error is 1 − p·q, where p was its last prediction and q its target."""

    def __init__(self, targets: Floats, count: int, random: np.random.Generator) -> None:
        self.count, self.random = count, random
        self.errors = 1 - targets.max(axis=1).astype(np.float64)
        self.drawn: list[Integers] = []

    def draw(self) -> Integers:
        """`count` rows, each with a chance in proportion to its error."""
        if not self.drawn:
            # A training that diverges is reported when its epoch ends, and must not fail here.
            chances = np.fmax(self.errors, 0) + _LEAST_ERROR
            shape = _BATCHES_AT_ONCE, self.count
            self.drawn = list(self.random.choice(len(chances), shape, p=chances / chances.sum()))
        return self.drawn.pop()

    def update(self, rows: Integers, predictions: Floats, targets: Floats) -> None:
        self.errors[rows] = 1 - np.vecdot(predictions, targets)
