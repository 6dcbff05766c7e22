"""Whether the labelled rows could be a random sample of their table.

Each test compares them with the unlabelled rows. A difference counts only if it is both large and
far beyond chance, once the number of comparisons is allowed for.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.stats import hypergeom

from sugar_cli.core.arrays import Floats
from sugar_cli.tables.values import Values

FEWEST_ROWS = 20
_CHANCE = 0.001
_RATIO = 1.5  # of two shares
_GAP = 0.15  # between two cumulative distributions
_COMMON_VALUES = 10


def differing_share(first: Floats, second: Floats, chance: float = _CHANCE) -> int | None:
    """Given two groups' counts of each kind, a kind that is plainly more common in the first.

    A kind that is rarer there leaves the others more common, perhaps only slightly, so it counts
    too, but only when there is no other. The test is Fisher's exact one.
    """
    first, second = np.rint(first), np.rint(second)
    drawn, total = first.sum(), first.sum() + second.sum()
    if min(drawn, second.sum()) < FEWEST_ROWS:
        return None
    counts = hypergeom(total, first + second, drawn)
    ours, theirs = first / drawn, second / second.sum()
    for large, tail in (
        (ours > _RATIO * theirs, lambda: counts.sf(first - 1)),
        (theirs > _RATIO * ours, lambda: counts.cdf(first)),
    ):
        if large.any() and (p := np.where(large, tail(), 1)).min() < chance / (2 * len(first)):
            return int(p.argmin())
    return None


def differing_columns(labelled: Values, unlabelled: Values) -> Iterator[str]:
    """The names of the columns whose values plainly differ. Free text is not compared."""
    if min(len(labelled), len(unlabelled)) < FEWEST_ROWS:
        return
    chance = _CHANCE / len(labelled.columns)
    # The two-sample Kolmogorov-Smirnov test, in its large-sample form.
    size = 1 / (1 / len(labelled) + 1 / len(unlabelled))
    least = max(_GAP, np.sqrt(np.log(2 / chance) / (2 * size)))
    for place, column in enumerate(labelled.number_columns):
        if _largest_gap(labelled.numbers[:, place], unlabelled.numbers[:, place]) > least:
            yield column.name
    for place, column in enumerate(labelled.word_columns):
        if column.kind == "category":
            first, second = _common_counts(labelled.words[:, place], unlabelled.words[:, place])
            if differing_share(first, second, chance=chance) is not None:
                yield column.name


def _largest_gap(first: Floats, second: Floats) -> float:
    """Between the two cumulative distributions. A missing value counts as the largest."""
    first, second = np.sort(first), np.sort(second)
    points = np.concatenate((first, second))
    ours, theirs = (each.searchsorted(points, "right") / len(each) for each in (first, second))
    return np.abs(ours - theirs).max()


def _common_counts(first: np.ndarray, second: np.ndarray) -> Floats:
    """For each group, the counts of the most common values, and then of all others together."""
    groups = Counter(first.tolist()), Counter(second.tolist())
    common = [value for value, _ in (groups[0] + groups[1]).most_common(_COMMON_VALUES)]
    counts = np.array([[group[value] for value in common] for group in groups], np.float64)
    return np.column_stack((counts, [len(first), len(second)] - counts.sum(axis=1)))
