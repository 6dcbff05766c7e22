"""Rows as scikit-learn's users give them: matrices of numbers, tables of any columns, or texts."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from sugar_cli.core.arrays import Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.features.encoding import UnknownValues
from sugar_cli.features.registry import has_own_reader
from sugar_cli.model.model_file import TableModel
from sugar_cli.study import predictions
from sugar_cli.study.frames import FrameStream
from sugar_cli.tables.cells.kinds import Draft, LeftOut
from sugar_cli.tables.cells.parser import Parser
from sugar_cli.tables.cells.picture_paths import as_pictures
from sugar_cli.tables.columns import Columns
from sugar_cli.tables.files.frame import FrameSource, is_frame
from sugar_cli.tables.files.source import listed
from sugar_cli.tables.reader import kinds_of
from sugar_cli.tables.values import LARGEST_VALUE, Column, Values

_ADVICE = 'To read such a column as categories, convert it with `.astype("category")`.'


@dataclass(frozen=True)
class Given:
    """`columns` are the features by their places in X. A matrix of numbers has none."""

    x: Values | Rows
    columns: Mapping[int, Column] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    left_out: Sequence[LeftOut] = ()
    single_precision: bool = False


def training_rows(
    estimator: BaseEstimator, x: Any, more: Any, accept_sparse: Literal["csr", False]
) -> Given:
    """The rows of `x`, followed by those of `more` if there are any."""
    parts = [x, more] if row_count(more) else [x]
    if isinstance(x, str) or any(map(_is_texts, parts)):
        source = FrameSource(*(_text_frame(estimator, p, first=not i) for i, p in enumerate(parts)))
        block, name = source.whole(), source.names[0]
        column = as_pictures(name, block.cells[0], source.folder) or Draft(name, "text")
        values = Parser(source, {0: column}, lambda: [block]).values(block)
        return Given(values, dict(enumerate(values.columns)), source.remarks)
    if not any(map(_is_table, parts)):
        matrices = [_matrix(estimator, p, accept_sparse, first=not i) for i, p in enumerate(parts)]
        return Given(_stacked(matrices))
    source = FrameSource(*(_frame(estimator, p, first=not i) for i, p in enumerate(parts)))
    block, named = source.whole(), hasattr(estimator, "feature_names_in_")
    columns, left_out = kinds_of(
        source, block, source.usual, (), find_ids=named, keep=has_own_reader
    )
    values = Parser(source, columns, lambda: [block], _ADVICE).values(block)
    if left_out:
        reasons = listed([f"{in_quotes(column.name)} ({column.reason})" for column in left_out])
        source.remark(f"Some columns of X are left out: {reasons}.")
    return Given(values, dict(zip(columns, values.columns, strict=True)), source.remarks, left_out)


def columns_seen(
    features: Mapping[int, Column], width: int, names: Sequence[str] | None
) -> tuple[Columns, tuple[int, ...]]:
    """The columns of X as a model file has them, and the places of its features in X."""
    features = features or dict.fromkeys(range(width), Column(""))
    called = [str(place + 1) for place in range(width)] if names is None else list(names)
    renamed = tuple(replace(column, name=called[place]) for place, column in features.items())
    left_out = tuple(name for place, name in enumerate(called) if place not in features)
    return Columns(renamed, names is not None, left_out=left_out), tuple(features)


def new_rows(
    estimator: Any,
    x: Any,
    saved: TableModel,
    places: Sequence[int] | None,
    accept_sparse: Literal["csr", False],
) -> Given:
    """Rows to predict. With no `places`, the features are found as `sugar predict` finds them."""
    features, width = saved.columns.features, estimator.n_features_in_
    kinds = {column.kind for column in features}
    # An array of the shape that `sugar fit` read may still have its label and left-out columns.
    has_others = places is None and not saved.columns.named and np.shape(x)[1:] > (width,)
    if (
        len(features) == width
        and kinds <= {"number", "boolean"}
        and not (has_others or _is_table(x))
    ):
        matrix = _matrix(estimator, x, accept_sparse, first=False)
        return _with_unknown(Given(matrix, single_precision=matrix.dtype == np.float32), saved)
    is_text = width == 1 and features[0].has_words
    if places is None and not (is_text and (isinstance(x, str) or _sequence(x))):
        warnings: list[str] = []
        table = FrameStream(x, "X", saved.columns)
        [(values, _)] = predictions.new_rows(saved, table, warnings.append)
        return Given(values, warnings=warnings, single_precision=table.source.single_precision)
    source = FrameSource((_text_frame if is_text else _frame)(estimator, x, first=False))
    block, placed = source.whole(), zip(places or [0], features, strict=True)
    columns = {place: replace(column, name=source.names[place]) for place, column in placed}
    values = Parser(source, columns, lambda: [block]).values(block)
    given = Given(values, columns, source.remarks, single_precision=source.single_precision)
    return _with_unknown(given, saved)


def _with_unknown(given: Given, saved: TableModel) -> Given:
    unknown = UnknownValues(saved.model.encoding)
    unknown.add(given.x)
    return replace(given, warnings=list(filter(None, [*given.warnings, unknown.warning()])))


def row_count(x: Any) -> int:
    if x is None:
        return 0
    return x.shape[0] if hasattr(x, "shape") else len(np.asarray(x, object))


def _sequence(x: Any) -> list[Any] | None:
    """The cells of a list, a Series or a 1-D array, or None if `x` has rows of cells."""
    if isinstance(x, list | tuple):
        return list(x) if x and np.ndim(x[0]) == 0 else None
    return np.asarray(x, object).tolist() if len(getattr(x, "shape", ())) == 1 else None


def _is_texts(x: Any) -> bool:
    return any(isinstance(cell, str | PurePath) for cell in _sequence(x) or ())


def _text_frame(estimator: BaseEstimator, x: Any, first: bool) -> Any:
    """A sequence of texts as a table of one column, whose name is the one that `fit` saw."""
    if isinstance(x, str):
        raise SugarError("X must be a list of texts. Put a single text in a list of its own.")
    if (cells := _sequence(x)) is not None:
        names = None if first else getattr(estimator, "feature_names_in_", None)
        x = pd.DataFrame({0 if names is None else names[0]: pd.Series(cells, dtype=object)})
    return _frame(estimator, x, first)


def _is_table(x: Any) -> bool:
    """Whether `x` is a DataFrame, or a matrix with more than numbers in it."""
    if is_frame(x):
        return True
    if sparse.issparse(x) or isinstance(x, pd.DataFrame):
        return False
    cells = np.asarray(x)
    kinds = str | datetime.date | type(pd.NA)
    if cells.ndim != 2 or cells.dtype.kind not in "OU":
        return False
    return any(isinstance(cell, kinds) for cell in cells.flat)


def _frame(estimator: BaseEstimator, x: Any, first: bool) -> Any:
    if not is_frame(x):
        if sparse.issparse(x) or np.ndim(x) != 2:
            raise SugarError("X must be a dense table of rows and columns, like the training rows.")
        x = pd.DataFrame(np.asarray(x, object)).infer_objects()
    validate_data(estimator, x, skip_check_array=True, reset=first)
    return x


def _matrix(
    estimator: BaseEstimator, x: Any, accept_sparse: Literal["csr", False], first: bool
) -> Rows:
    return validate_data(
        estimator,
        x,
        dtype=[np.float64, np.float32],
        accept_sparse=accept_sparse,
        ensure_all_finite=sparse.issparse(x) or "allow-nan",
        reset=first,
    )


def _stacked(matrices: list[Rows]) -> Rows:
    if any(map(sparse.issparse, matrices)):
        # Summing its duplicates is not to change the user's matrix, so this is a copy.
        x = sparse.csr_array(sparse.vstack(list(map(sparse.csr_array, matrices))), copy=True)
        x.sum_duplicates()
        values = x.data
    else:
        values = x = np.concatenate(matrices) if matrices[1:] else matrices[0]
    ends = (float(end.reduce(values, axis=None, initial=0)) for end in (np.fmin, np.fmax))
    if max(map(abs, ends)) > LARGEST_VALUE:
        raise SugarError(f"X has a value past the limit of ±{LARGEST_VALUE:g}.")
    return x
