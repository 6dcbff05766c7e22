"""Helpers for transductive methods, which classify their own unlabelled training rows."""

from collections.abc import Callable
from hashlib import sha256

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision


def labelled_classes(supervision: Supervision, method: str) -> Integers:
    classes = np.unique(supervision.labels)
    if len(classes) < 2:
        raise SugarError(f"{method} needs labelled rows of two classes or more.")
    return classes


def sample(count: int, size: int | None, random: np.random.Generator) -> Integers:
    """A sorted random sample of at most `size` of `count` row numbers."""
    return np.sort(random.permutation(count)[:size])


def transductive_predictor(
    x: Floats, rows: Integers, classes: Integers, otherwise: Callable[[Floats], Integers]
) -> Callable[[Floats], Integers]:
    """A predictor that returns `classes[i]` for `x[rows[i]]`, and calls `otherwise` on new rows."""
    x = np.asarray(x)
    known = {_digest(x[row]): found for row, found in zip(rows, classes, strict=True)}

    def predict(asked: Floats) -> Integers:
        out = np.array([known.get(_digest(row), -1) for row in asked], np.int64)
        if (new := out < 0).any():
            out[new] = otherwise(asked[new])
        return out

    return predict


def _digest(row: Floats) -> bytes:
    return sha256(row.tobytes()).digest()
