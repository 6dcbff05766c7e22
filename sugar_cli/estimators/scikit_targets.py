"""Labels and pairs as scikit-learn's users give them, checked and numbered."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs, checked

_PRINTED_GAPS = {"nan", "None", "<NA>", "-1.0"}  # what `astype(str)` makes of a missing label


def as_labels(y: Any) -> NDArray[Any]:
    """`y` as an array whose values keep their types: NumPy alone would make True and −1 numbers."""
    if isinstance(getattr(y, "dtype", None), np.dtype):
        return np.asarray(y)
    if isinstance(y, list | tuple) and all(isinstance(label, str) for label in y):
        return np.asarray(y)
    # pandas' nullable types and Polars would turn integers with gaps into floats.
    return np.asarray(y.to_list() if hasattr(y, "to_list") else y, object)


def labelled(y: NDArray[Any]) -> Booleans:
    known = ~pd.isna(y)
    # NumPy turns the −1 of a list that also has text into "-1".
    marks = np.array([UNLABELLED, str(UNLABELLED), ""], object)
    known[known] = ~np.isin(y[known].astype(object), marks)
    return known


def known_labels(y: NDArray[Any]) -> NDArray[Any]:
    """The labels that are there, in the type that they have once the others are gone."""
    labels = y[labelled(y)]
    if labels.dtype != object:
        return labels
    texts = [isinstance(label, str) for label in labels]
    return labels if texts and all(texts) else np.array(labels.tolist())


def has_classes(y: NDArray[Any]) -> bool:
    if y.size != len(y):
        return False
    labels = known_labels(y.ravel())
    return len(set(labels)) > 1 and type_of_target(labels) in ("binary", "multiclass")


def numbered(y: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    known, numbers = known_labels(y), np.full(len(y), UNLABELLED)
    if len(known):
        assert_all_finite(known, input_name="y")
        check_classification_targets(known)
    classes, numbers[labelled(y)] = np.unique(known, return_inverse=True)
    for name in _PRINTED_GAPS.intersection(classes.tolist()):
        warnings.warn(
            f"The text {name!r} in y is taken as a class. If it means that a row has no label, "
            "put None in its place, and do not convert y to strings.",
            stacklevel=3,
        )
    return classes, numbers


def require_two(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        raise SugarError(
            f"y has {len(classes)} class{'' if len(classes) else 'es'}, and two are needed. "
            "A label of -1, None or NaN means that the row has none."
        )


def pairs_of(pairs: ArrayLike | None, labels: Integers) -> Pairs:
    given = np.asarray([] if pairs is None else pairs)
    if not given.size:
        return Pairs()
    if given.ndim != 2 or given.shape[1] != 3:
        raise SugarError(f"pairs must have rows of (i, j, similar), not the shape {given.shape}.")
    numbers = pd.DataFrame(given).apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
    rows, similar = numbers[:, :2], numbers[:, 2]
    inside = (rows >= 0) & (rows < len(labels)) & (rows == np.floor(rows))
    wrong = ~(inside.all(axis=1) & np.isin(similar, (1, 0, -1)))
    if wrong.any():
        index = wrong.argmax()
        raise SugarError(
            f"pairs[{index}] is {given[index].tolist()}, but must be two rows from 0 to "
            f"{len(labels) - 1}, and then 1 for similar or 0 for dissimilar."
        )
    return checked(Pairs(rows.astype(np.int64), similar == 1), labels, "pairs[{}]".format)
