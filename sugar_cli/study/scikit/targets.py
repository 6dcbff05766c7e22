"""Labels and pairs as scikit-learn's users give them, checked and numbered."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import assert_all_finite

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.class_list import about_unlisted, class_texts, unlisted, with_labels
from sugar_cli.tables.class_names import usual_spellings, visible_form
from sugar_cli.tables.labels import UNLABELLED, doubts_about_spelling, require_classes
from sugar_cli.tables.pairs import Pairs, checked

_PRINTED_GAPS = {"nan", "None", "<NA>", "-1", "-1.0"}  # what `astype(str)` makes of a gap


def as_labels(y: Any) -> NDArray[Any]:
    """`y` as an array whose values keep their types: NumPy alone would make True and −1 numbers."""
    if isinstance(getattr(y, "dtype", None), np.dtype):
        return np.asarray(y)
    if isinstance(y, list | tuple) and all(isinstance(label, str) for label in y):
        return np.asarray(y)
    # pandas' nullable types and Polars would turn integers with gaps into floats.
    return np.asarray(y.to_list() if hasattr(y, "to_list") else y, object)


@dataclass(frozen=True)
class Targets:
    """The classes in `y`, and each row's number among them or `UNLABELLED`.

    The classes are sorted as text, 10 before 2, so that the model is the one that `Study` trains.
    `minus_one_is_class` is None if `y` has no −1.
    """

    classes: NDArray[Any]
    labels: Integers
    minus_one_is_class: bool | None
    listed: dict[Any, str] = field(default_factory=dict)  # the parameter `classes`

    @classmethod
    def of(cls, y: NDArray[Any], minus_one_is_class: bool = False) -> "Targets":
        """−1 marks a row with no label, unless it is said to be a class or `y` has other gaps."""
        gaps, minus_ones = gaps_in(y), minus_ones_in(y)
        is_class = minus_one_is_class or bool(gaps.any())
        known = ~gaps if is_class else ~minus_ones
        labels = np.full(len(y), UNLABELLED)
        classes, numbers = np.unique(_in_own_type(y[known]), return_inverse=True)
        as_text = np.argsort(list(map(str, classes)))
        labels[known] = np.argsort(as_text)[numbers]
        return cls(classes[as_text], labels, is_class if minus_ones.any() else None)

    @classmethod
    def to_learn(cls, y: NDArray[Any], minus_one_is_class: bool) -> "Targets":
        """As `of`, but −1 and 1 alone are the usual names of two classes."""
        targets = cls.of(y, minus_one_is_class)
        only_ones = targets.classes.dtype != bool and targets.classes.tolist() in ([1], ["1"])
        return cls.of(y, minus_one_is_class=True) if only_ones else targets

    def with_listed(self) -> tuple["Targets", tuple[str, ...]]:
        """With the listed classes among the `classes`, and the `class_texts` of all."""
        if not self.listed:
            return self, ()
        own = self.classes.tolist()
        described = with_labels(self.listed, own)
        names = list(described)
        labels = np.array([*map(names.index, own), UNLABELLED])[self.labels]
        classes = _in_own_type(as_labels(names))
        return replace(self, classes=classes, labels=labels), class_texts(described)

    def require_two(self) -> None:
        if (count := len(self.classes)) < 2 and not self.listed:
            marks = "None, NaN or -1" if self.minus_one_is_class is False else "None or NaN"
            raise SugarError(
                f"y has {count} class{'' if count else 'es'}, and two are needed. "
                f"A label of {marks} means that the row has none."
            )

    def require_classes(self, more_rows: int = 0) -> None:
        """Refuses measurements, ids and free text. `more_rows` were given apart from `y`."""
        count, rows = int((self.labels != UNLABELLED).sum()), len(self.labels) + more_rows
        if count and unlisted(self.listed, self.classes.tolist()):
            require_classes(list(map(str, self.classes)), count, rows, "y", "many_classes=True")

    def doubts(self) -> list[str]:
        """Warnings of classes that may not have been meant as such."""
        names = self.classes.tolist()
        others = unlisted(self.listed, names) if self.listed else []
        found = [about_unlisted(others)] if others else []
        if not all(isinstance(name, str) for name in names):
            return found
        return (
            found
            + [
                f"The text {name!r} in y is taken as a class. If it means that a row has no label, "
                "put None in its place, and do not convert y to strings."
                for name in names
                if name in _PRINTED_GAPS and (name != "-1" or not all(map(_is_integer, names)))
            ]
            + doubts_about_spelling(names, self.labels)
        )


def _is_integer(name: str) -> bool:
    return name.lstrip("+-").isdigit()


def gaps_in(y: NDArray[Any]) -> Booleans:
    """Which labels are None, NaN, pd.NA, or text with nothing to see."""
    gaps = pd.isna(y)
    if y.dtype.kind in "OUT":
        blank = {v for v in set(y[~gaps].tolist()) if isinstance(v, str) and not visible_form(v)}
        gaps[~gaps] = [label in blank for label in y[~gaps].tolist()]
    return gaps


def minus_ones_in(y: NDArray[Any]) -> Booleans:
    found = ~pd.isna(y)
    # NumPy turns the −1 of a list that also has text into "-1".
    found[found] = np.isin(y[found].astype(object), np.array([-1, "-1"], object))
    return found


def _in_own_type(labels: NDArray[Any]) -> NDArray[Any]:
    """The labels in the type that they have without the gaps, and each name in one spelling."""
    values = labels.tolist()
    if values and all(isinstance(label, str) for label in values):
        usual = usual_spellings(values)
        return np.array([usual[label] for label in values], labels.dtype)
    labels = np.array(values) if labels.dtype == object else labels
    if labels.dtype.kind == "U":  # numbers among text have become text
        return _in_own_type(labels) if values else labels
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
    elif labels.dtype.kind in "OcS" or labels.ndim != 1:
        raise SugarError("Unknown label type: y must hold text, numbers or booleans.")
    return labels


def as_named_in(classes: NDArray[Any], names: Iterable[Any]) -> list[Any]:
    """`names`, in which another Unicode form of one of the `classes` is replaced by that class."""
    own = set(classes.tolist())
    forms = {visible_form(name): name for name in own if isinstance(name, str)}
    return [
        name if name in own or not forms else forms.get(visible_form(str(name)), name)
        for name in names
    ]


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
