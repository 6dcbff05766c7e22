"""95% intervals that cover both the size of the test set and the spread over seeds.

The two half-widths are added in quadrature. Seeds share their test rows, so more seeds do not
shrink the test set's part. All values are in percent.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from scipy.special import ndtri, stdtrit

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.lab.report.paper import WHOLE_SIZES
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow

_UPPER_QUANTILE = 0.975
_Z = float(ndtri(_UPPER_QUANTILE))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, from `seeds` seeds or splits.

    `unpaired` marks a difference whose test rows could not be paired, because records are missing.
    """

    value: float
    low: float
    high: float
    seeds: int
    unpaired: bool = False

    def minus(self, constant: float) -> "Estimate":
        return Estimate(
            self.value - constant, self.low - constant, self.high - constant, self.seeds
        )

    def reversed(self) -> "Estimate":
        """The same difference, taken the other way round."""
        return Estimate(-self.value, -self.high, -self.low, self.seeds, self.unpaired)


def mean_error(*cells: ResultCell) -> Estimate:
    """The mean of the cells' test errors. Each cell must have a result."""
    value = fmean(cell.error for cell in cells)
    bounds = [_wilson(cell.error, min(t.n_test for t in cell.trials)) for cell in cells]
    low, high = (fmean(side) for side in zip(*bounds, strict=True))
    shared = _shared_repeats(cells)
    over_seeds = _seed_margin(
        [fmean(_trial_of(cell, repeat).error for cell in cells) for repeat in shared]
    )
    return Estimate(
        value,
        max(0.0, value - math.hypot(value - low, over_seeds)),
        min(100.0, value + math.hypot(high - value, over_seeds)),
        len(shared),
    )


def difference(run: Run, pairs: Sequence[tuple[ResultCell, ResultCell]]) -> Estimate | None:
    """First minus second, averaged over `pairs`, on the seeds that all share. None if none is."""
    shared = _shared_repeats([cell for pair in pairs for cell in pair])
    if not shared:
        return None
    matched = [
        [(_trial_of(a, repeat), _trial_of(b, repeat)) for a, b in pairs] for repeat in shared
    ]
    per_seed = [fmean(a.error - b.error for a, b in of_seed) for of_seed in matched]
    matches = [match for of_seed in matched for match in of_seed]
    margin = math.hypot(_test_margin(run, matches), _seed_margin(per_seed))
    value = round(fmean(per_seed), 9)  # or rounding error would give a tie a sign
    unpaired = any(_mistakes(run, trial) is None for match in matches for trial in match)
    return Estimate(value, value - margin, value + margin, len(shared), unpaired)


def over_seeds(values: Sequence[float]) -> Estimate | None:
    """The interval over seeds alone, for a score that is not a share of the test rows."""
    if not values:
        return None
    mean, margin = fmean(values), _seed_margin(values)
    return Estimate(mean, mean - margin, mean + margin, len(values))


def _shared_repeats(cells: Sequence[ResultCell]) -> list[tuple[int, str]]:
    """The seeds and splits that all cells have. A deterministic result stands for every seed."""
    varying = [cell for cell in cells if not cell.is_deterministic] or cells[:1]
    return sorted(set.intersection(*({trial.repeat for trial in cell.trials} for cell in varying)))


def _trial_of(cell: ResultCell, repeat: tuple[int, str]) -> TrialRow:
    """The trial of that seed and split, or else the one trial of a deterministic cell."""
    return next((trial for trial in cell.trials if trial.repeat == repeat), cell.trials[0])


def _seed_margin(values: Sequence[float]) -> float:
    """Half of Student's interval for the mean."""
    if len(values) < 2:
        return 0.0
    return float(stdtrit(len(values) - 1, _UPPER_QUANTILE)) * stdev(values) / math.sqrt(len(values))


def _wilson(error: float, rows: int) -> tuple[float, float]:
    """Wilson's interval, which has a width even at no errors. scipy's needs a whole count."""
    p, k = error / 100, _Z**2 / rows
    centre, half = p + k / 2, math.sqrt(k * p * (1 - p) + k**2 / 4)
    return 100 * (centre - half) / (1 + k), 100 * (centre + half) / (1 + k)


def _test_margin(run: Run, matches: list[tuple[TrialRow, TrialRow]]) -> float:
    """Margins of different test sets are averaged, which is safe however much they overlap."""
    by_test_set = defaultdict(list)
    for first, second in matches:
        # A part of a test set is drawn by the seed; the whole one is the same for every seed.
        whole = first.dataset in WHOLE_SIZES and WHOLE_SIZES[first.dataset].test == first.n_test
        by_test_set[first.dataset, first.n_test, whole or first.repeat].append((first, second))
    groups = list(by_test_set.values())
    return fmean([_same_rows_margin(run, group) for group in groups], list(map(len, groups)))


def _same_rows_margin(run: Run, matches: list[tuple[TrialRow, TrialRow]]) -> float:
    per_row: Floats = np.zeros(())
    for first, second in matches:
        a, b = _mistakes(run, first), _mistakes(run, second)
        if a is None or b is None or len(a) != len(b):
            return fmean(math.hypot(*map(_unpaired_margin, match)) for match in matches)
        per_row = per_row + (a.astype(float) - b) / len(matches)
    # One disagreement each way is added, so that methods that always agree still get an interval.
    per_row = np.append(per_row, [1.0, -1.0])
    return 100 * _Z * float(per_row.std()) / math.sqrt(len(per_row))


def _unpaired_margin(trial: TrialRow) -> float:
    low, high = _wilson(trial.error, trial.n_test)
    return (high - low) / 2


def _mistakes(run: Run, trial: TrialRow) -> Booleans | None:
    """The record's mistakes, if they are those that the CSV's row describes."""
    mistakes = run.plot_data(trial).get("test_mistakes")
    if mistakes is None or mistakes.shape != (trial.n_test,):
        return None
    return mistakes if abs(100 * mistakes.mean() - trial.error) < 0.01 else None
