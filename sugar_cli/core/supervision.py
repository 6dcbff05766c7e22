"""What is known about the training rows: labels, pairs, or both."""

from dataclasses import dataclass, field

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers


@dataclass(frozen=True)
class Supervision:
    """Training row `rows[i]` has class `labels[i]`; all other rows are unlabelled.

    The two rows `pairs[j]` are alike where `similar[j]`, and unlike elsewhere. Label `i` counts
    `weights[i]` times, which is positive; None means that all labels count equally. Only a method
    whose abilities include `weights` is given any.

    `names` has, for each class, the features of a row whose texts are the class's name. They are
    all 0 for a name that says nothing.
    """

    rows: Integers
    labels: Integers
    class_count: int
    pairs: Integers = field(default_factory=lambda: np.empty((0, 2), np.int64))
    similar: Booleans = field(default_factory=lambda: np.empty(0, bool))
    weights: Floats | None = None
    names: Floats | None = None
