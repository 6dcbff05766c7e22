"""Drawing more often the rows on which the network is furthest from its target."""

import numpy as np

from sugar_cli.core.arrays import Floats, Integers

_LEAST_DOUBT = 1e-3  # so that every row can come up again
_BATCHES_AT_ONCE = 100  # each draw reads all the doubts


class HardRows:
    """A row's doubt is 1 − p·q, where p was its last prediction and q its target."""

    def __init__(self, targets: Floats, count: int, random: np.random.Generator) -> None:
        self.count, self.random = count, random
        self.doubts = 1 - targets.max(axis=1).astype(np.float64)
        self.drawn: list[Integers] = []

    def draw(self) -> Integers:
        """`count` rows, each with a chance in proportion to its doubt."""
        if not self.drawn:
            # A training that diverges is reported when its epoch ends, and must not fail here.
            chances = np.fmax(self.doubts, 0) + _LEAST_DOUBT
            shape = _BATCHES_AT_ONCE, self.count
            self.drawn = list(self.random.choice(len(chances), shape, p=chances / chances.sum()))
        return self.drawn.pop()

    def note(self, rows: Integers, predictions: Floats, targets: Floats) -> None:
        self.doubts[rows] = 1 - np.vecdot(predictions, targets)
