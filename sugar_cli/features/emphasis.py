"""Finding the few features, among many, that clearly go with the class.

A text or a date gives dozens of features, and most say nothing of the class. They would decide
which rows are neighbours, and one telling word or month would be lost among them.
"""

from itertools import compress

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers

WEIGHT = 4.0
_SIGNIFICANCE = 0.05  # for all the features together (Bonferroni's correction)
_CATEGORY_SIGNIFICANCE = 0.001  # strict, as the test is rough where a category has few rows
_FEWEST_ROWS = 5  # in which a feature is not 0; with fewer, the test below is not valid


def telling_features(x: Floats, labels: Integers, groups: list[range]) -> tuple[int, ...]:
    """The features of those `groups` that clearly go with the class of the rows `x`."""
    if not (len(x) and groups):
        return ()
    single = [group.start for group in groups if len(group) == 1]
    telling = set(compress(single, tells_the_class(x[:, single], labels)))
    for group in groups:
        if len(group) > 1 and category_tells_the_class(x[:, group], labels):
            telling.update(group)
    return tuple(sorted(telling))


def tells_the_class(x: Floats, labels: Integers) -> Booleans:
    """Which columns of `x` have means that differ between classes by more than chance.

    The statistic is the number of rows times the share of a column's variance that lies between
    classes. For a column of 0 and 1 it is Pearson's χ².
    """
    from scipy import sparse, special

    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    testable = (np.count_nonzero(x, axis=0) >= _FEWEST_ROWS) & (x != x[:1]).any(axis=0)
    if len(sizes) < 2 or not testable.any():
        return np.zeros(x.shape[1], bool)
    centred = x - x.mean(axis=0, dtype=np.float64)
    members = sparse.csr_array((np.ones(len(x)), (classes, np.arange(len(x)))))
    between = ((members @ centred) ** 2 / sizes[:, None]).sum(axis=0)
    statistic = between / np.where(testable, centred.var(axis=0), np.inf)
    return special.chdtrc(len(sizes) - 1, statistic) < _SIGNIFICANCE / testable.sum()


def category_tells_the_class(one_hot: Floats, labels: Integers) -> bool:
    """Whether a category and the class are dependent, by Pearson's χ² test."""
    from scipy.stats.contingency import chi2_contingency, crosstab

    known = one_hot.any(axis=1)
    if not known.any():
        return False
    counts = crosstab(one_hot[known].argmax(axis=1), labels[known]).count
    return bool(chi2_contingency(counts).pvalue < _CATEGORY_SIGNIFICANCE)
