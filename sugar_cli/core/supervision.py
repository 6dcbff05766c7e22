"""What is known about the training rows: labels, pairs, or both."""

from dataclasses import dataclass, field

import numpy as np

from sugar_cli.core.arrays import Booleans, Integers


@dataclass(frozen=True)
class Supervision:
    """Training row `rows[i]` has class `labels[i]`; all other rows are unlabelled.

    The two rows `pairs[j]` are alike where `similar[j]`, and unlike elsewhere.
    """

    rows: Integers
    labels: Integers
    class_count: int
    pairs: Integers = field(default_factory=lambda: np.empty((0, 2), np.int64))
    similar: Booleans = field(default_factory=lambda: np.empty(0, bool))
