"""`sample_weight` and `class_weight`, checked and turned into one weight for each row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.study.scikit.targets import as_labels, as_named_in
from sugar_cli.tables.labels import UNLABELLED

_LARGEST = 1e100  # with the same limit below 1, no product, sum or ratio of weights overflows


def weighted(
    classes: NDArray[Any], labels: Integers, sample_weight: ArrayLike | None, class_weight: object
) -> tuple[NDArray[Any], Integers, Floats | None]:
    """The classes and labels that are left once those of weight 0 are gone, and the rows' weights.

    "balanced" is left to the method, which has a setting for it.
    """
    by_class = _class_weights(classes, class_weight)
    if (sample_weight is None and by_class is None) or not len(classes):
        return classes, labels, None
    rows = np.flatnonzero(labels != UNLABELLED)
    weights = np.zeros(len(labels))
    weights[rows] = 1 if sample_weight is None else _row_weights(sample_weight, rows, len(labels))
    if by_class is not None:
        weights[rows] *= by_class[labels[rows]]
    used = weights > 1 / _LARGEST
    left = np.full(len(labels), UNLABELLED)
    kept, left[used] = np.unique(labels[used], return_inverse=True)
    if len(kept) < 2:
        raise SugarError(
            f"{'Only one' if len(kept) else 'No'} class has a label with a weight above zero, "
            "and two are needed."
        )
    return classes[kept], left, weights


def _row_weights(sample_weight: ArrayLike, rows: Integers, count: int) -> Floats:
    given = as_labels(sample_weight)
    if given.shape != (count,):
        raise SugarError(
            f"sample_weight must have one number for each of the {count:,} labels in y, not the "
            f"shape {given.shape}."
        )
    return _checked(given[rows], "sample_weight")


def _class_weights(classes: NDArray[Any], class_weight: object) -> Floats | None:
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return None
    if not isinstance(class_weight, Mapping):
        raise SugarError(
            f'class_weight must be None, "balanced" or a dict, not {class_weight!r:.80}.'
        )
    names = classes.tolist()
    weights = dict(zip(as_named_in(classes, class_weight), class_weight.values(), strict=True))
    unknown = [name for name in weights if name not in names]
    # A fold of cross-validation may lack a class, so a spare key alone is no mistake.
    if unknown and any(name not in weights for name in names):
        raise SugarError(
            f"class_weight names {unknown[0]!r}, which is not one of the classes {names!r:.200}."
        )
    return _checked([weights.get(name, 1) for name in names], "class_weight")


def _checked(values: Any, name: str) -> Floats:
    message = f"Each weight in {name} must be a number from 0 to {_LARGEST:g}."
    try:
        weights = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise SugarError(message) from error
    if weights.ndim != 1 or not ((weights >= 0) & (weights <= _LARGEST)).all():
        raise SugarError(message)
    return weights
