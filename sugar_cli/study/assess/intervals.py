"""A rate with its 95% interval, and how much rows that come in groups are worth."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from scipy.special import ndtri, stdtrit

from sugar_cli.core.arrays import Floats, Integers

Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Rate:
    """An estimate of a fraction, from 0 to 1, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.1%} (95% interval {self.low:.1%} to {self.high:.1%})"

    def diluted(self, share: float, rest: "Rate") -> "Rate":
        """The rate of a whole, of which these rows are a `share`."""
        pairs = (self.estimate, rest.estimate), (self.low, rest.low), (self.high, rest.high)
        return Rate(*(float(share * own + (1 - share) * other) for own, other in pairs))

    def of_whole(self, rows: int) -> "Rate":
        """The interval rounded outwards to whole rows, among so many. With none, it stays."""
        if not rows:
            return self
        return Rate(self.estimate, floor(self.low * rows) / rows, ceil(self.high * rows) / rows)

    def widened(self, unknown: float) -> "Rate":
        """The interval if nothing is known of a share of the rows."""
        return self.diluted(1 - unknown, Rate(self.estimate, 0, 1))


def wilson(rate: float, rows: float) -> Rate:
    """Wilson's interval, for a rate that is as certain as one of so many independent rows."""
    spread = Z**2 / rows
    half = max(0, spread * rate * (1 - rate) + spread**2 / 4) ** 0.5
    low, high = ((rate + spread / 2 + side * half) / (1 + spread) for side in (-1, 1))
    return Rate(float(rate), float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1)))


def design_effect(residuals: Floats, groups: Integers) -> Floats:
    """How many times the variance of a mean exceeds that for independent rows, for each column.

    It is the cluster-robust variance over the plain one, with Student's allowance for few groups.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == len(groups):
        return np.ones(residuals.shape[1])
    sums = np.zeros((len(sizes), residuals.shape[1]))
    np.add.at(sums, groups, residuals)
    size = sizes @ sizes / len(groups)  # of the average row's group
    # One imagined mistake counts as if its whole group shared it, for when there are hardly any.
    grouped = np.square(sums).sum(axis=0) + size
    plain = np.square(residuals).sum(axis=0) + 1
    few = stdtrit(max(1, len(groups) / size - 1), 0.975) / stdtrit(len(groups) - 1, 0.975)
    return np.clip(grouped / plain, 1, size) * few**2
