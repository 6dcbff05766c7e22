"""Labels and pairs as scikit-learn's users give them, checked and numbered."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs, checked


def filled(y: Any) -> Any:
    """`y`, unless it has gaps: scikit-learn would take empty text for a class."""
    cells = np.asarray([] if y is None else y, object)
    if np.any(pd.isna(cells)) or np.any(cells == ""):
        raise SugarError("y has missing values. Mark a row that has no label with -1.")
    return y


def labelled(y: NDArray[Any]) -> Booleans:
    # NumPy turns the −1 of a list that also has text into "-1".
    return ~np.isin(y.astype(object), np.array([UNLABELLED, str(UNLABELLED)], object))


def has_classes(y: NDArray[Any]) -> bool:
    if y.size != len(y):
        return False
    labels = y.ravel()[labelled(y.ravel())]
    return len(set(labels)) > 1 and type_of_target(labels) in ("binary", "multiclass")


def numbered(y: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    known, labels = labelled(y), np.full(len(y), UNLABELLED)
    if known.any():
        check_classification_targets(y[known])
    classes, labels[known] = np.unique(y[known], return_inverse=True)
    return classes, labels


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
