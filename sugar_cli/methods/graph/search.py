"""Exact k-nearest-neighbour search, a block of rows at a time so that memory stays bounded.

For a row q and another row r, ‖q − r‖² = ‖q‖² + (‖r‖² − 2q·r). The first term does not affect the
order, so the search builds a table of the second by matrix products, and picks its smallest values.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import each
from sugar_cli.methods.base import Progress, no_progress

Metric: TypeAlias = Literal["euclidean", "cosine"]
MAX_ROWS = 200_000  # the time grows with the square of the rows
BLOCK_CELLS = 12_000_000  # distances held at once
QUICK_BLOCK_ROWS = 100
COMPILED_ROWS = 500  # fewer are not worth the time that numba takes to load
_MOST_OTHERS = 10_000  # only the graph of a large table has more nodes
_MANY_BLOCK_ROWS = 50
_RUNNERS_UP = 5
_GROUP_SIZE = 32
_PADDING = 1e37  # larger than any distance, but finite, so that a product may contain it


def require_graph_size(rows: int) -> None:
    if not 2 <= rows <= MAX_ROWS:
        raise SugarError(f"A neighbour graph takes from 2 to {MAX_ROWS:,} rows, not {rows:,}.")


def nearest(
    x: Rows,
    count: int,
    metric: Metric = "euclidean",
    progress: Progress = no_progress,
    *,
    quick: bool = False,
) -> tuple[Integers, Floats]:
    """Each row's `count` nearest other rows, nearest first, and their squared distances.

    The cosine distance is the Euclidean distance between rows scaled to length 1. Under it, rows
    at a right angle or more are not neighbours, and a row that has too few is padded with itself.

    `quick` saves a pass over the table, which matters when there are few columns. It needs dense,
    centred rows and the Euclidean metric. It can round differently and break ties differently, so
    changing it in a stage needs a new revision of that stage.
    """
    rows = x.shape[0]
    require_graph_size(rows)
    count = min(count, rows - 1)
    dense = isinstance(x, np.ndarray)
    assert not quick or (dense and metric == "euclidean")
    norms = np.vecdot(x, x) if dense else x.multiply(x).sum(axis=1)
    # Far from the origin, float32 would lose the distances in the rounding of the lengths.
    if dense and metric == "euclidean" and not quick:
        mean = x.mean(axis=0)
        if mean @ mean > 0.9 * norms.mean():
            x = x - mean
            norms = np.vecdot(x, x)

    width = _padded_width(rows, count)
    step = QUICK_BLOCK_ROWS if quick else BLOCK_CELLS // rows
    table_of = _quick_tables(x, x, norms, width) if quick else _tables(x, norms, width, metric)
    indices, distances = np.empty((rows, count), np.int32), np.empty((rows, count), np.float32)

    def search(start: int) -> None:
        block = slice(start, start + step)
        table = table_of(block)
        np.fill_diagonal(table[:, block], np.inf)
        if not quick:
            found = _smallest_with_ties(table, count, rows)
        else:
            found = (_compiled_smallest if rows >= COMPILED_ROWS else _smallest)(table, count)
        own_norms = 1 if metric == "cosine" else norms[block, None]
        indices[block] = found
        distances[block] = np.take_along_axis(table, found, axis=1) + own_norms

    each(search, range(0, rows, step), progress)
    if metric == "cosine":
        unrelated = distances >= 2
        indices[unrelated], distances[unrelated] = np.nonzero(unrelated)[0], 0
    return indices, distances.clip(min=0)


def nearest_among(rows: Floats, others: Floats, count: int) -> tuple[Integers, Floats]:
    """Each row's `count` nearest `others`, in no set order, and their squared distances.

    Those are rounded to float32 first. The last digits of a product depend on the other rows in it,
    and must not decide among ties. Stored models predict by this, so it must not change.
    """
    if len(others) > _MOST_OTHERS:
        return _nearest_among_many(rows, others, count)
    if len(rows) < COMPILED_ROWS:
        table = squared_distances(rows, others).astype(np.float32)
        found = _partition(table, count)
    else:
        from sugar_cli.methods.graph import kernels

        norms = np.vecdot(rows, rows), np.vecdot(others, others)
        width = _padded_width(len(others), count)
        table = kernels.rounded_distances(rows @ (-2 * others.T), *norms, width)
        found, values = kernels.smallest(table, count + 1, _GROUP_SIZE)
        found, tied = found[:, :-1], values[:, -2] == values[:, -1]
        found[tied] = _partition(table[tied, : len(others)], count)
    return found, np.take_along_axis(table, found, axis=1)


def nearest_one(rows: Floats, others: Floats) -> Integers:
    """The nearest of `others` to each row, by a quick search in float32. Both must be centred."""
    table_of = _quick_tables(rows, others, np.vecdot(others, others), len(others))
    blocks = (slice(at, at + _MANY_BLOCK_ROWS) for at in range(0, len(rows), _MANY_BLOCK_ROWS))
    return np.concatenate(each(lambda block: table_of(block).argmin(axis=1), blocks))


def _nearest_among_many(rows: Floats, others: Floats, count: int) -> tuple[Integers, Floats]:
    """A quick search in float32 makes a short list, on which float64 decides."""
    width = _padded_width(len(others), listed := count + _RUNNERS_UP)
    table_of = _quick_tables(rows.astype(np.float32), others, np.vecdot(others, others), width)
    found = np.empty((len(rows), listed), np.int64)
    smallest = _compiled_smallest if len(rows) >= COMPILED_ROWS else _smallest
    for start in range(0, len(rows), _MANY_BLOCK_ROWS):
        block = slice(start, start + _MANY_BLOCK_ROWS)
        found[block] = smallest(table_of(block), listed)
    found = np.sort(found.clip(max=len(others) - 1), axis=1)  # a row may overflow float32
    distances = np.column_stack([np.square(rows - others[each]).sum(axis=1) for each in found.T])
    best = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(found, best, axis=1), np.take_along_axis(distances, best, axis=1)


def squared_distances(rows: Floats, others: Floats) -> Floats:
    table = rows @ (-2 * others.T)
    table += np.vecdot(others, others)
    table += np.vecdot(rows, rows)[:, None]
    return np.maximum(table, 0, out=table)


def _padded_width(columns: int, count: int) -> int:
    return _GROUP_SIZE * max(count + 1, -(-columns // _GROUP_SIZE))


def _tables(x: Rows, norms: Floats, width: int, metric: Metric) -> Callable[[slice], Floats]:
    """From a block of rows to its table of ‖r‖² − 2q·r, padded to `width` columns."""
    rows, dense = x.shape[0], isinstance(x, np.ndarray)
    others = x.T if dense else x.T.tocsr()
    scales = 1 / np.sqrt(np.where(norms > 0, norms, 1))

    def table_of(block: slice) -> Floats:
        products = (-2 * x[block]) @ others
        products = products if dense else products.toarray()
        if metric == "cosine":
            products *= scales
            products *= scales[block, None]
        table = np.empty((len(products), width), norms.dtype)
        np.add(products, 1 if metric == "cosine" else norms, out=table[:, :rows])
        table[:, rows:] = np.inf
        return table

    return table_of


def _quick_tables(rows: Floats, x: Floats, norms: Floats, width: int) -> Callable[[slice], Floats]:
    """As `_tables`, with ‖r‖² as one more column of the product: (q, 1)·(−2r, ‖r‖²)."""
    size = len(x)
    others = np.zeros((x.shape[1] + 1, width), np.float32)
    others[:-1, :size], others[-1, :size], others[-1, size:] = -2 * x.T, norms, _PADDING
    queries = np.column_stack((rows, np.ones(len(rows), np.float32)))
    return lambda block: queries[block] @ others


def _partition(table: Floats, count: int) -> Integers:
    return np.argpartition(table, count - 1, axis=1)[:, :count]


def _compiled_smallest(table: Floats, count: int) -> Integers:
    """As `_smallest`, to which it leaves the rows with ties, so that they fall the same way."""
    from sugar_cli.methods.graph import kernels

    found, values = kernels.smallest(table, count + 1, _GROUP_SIZE)
    found, tied = found[:, :-1], (values[:, :-1] == values[:, 1:]).any(axis=1)
    if tied.any():
        found[tied] = _smallest(table if tied.all() else table[tied], count)
    return found


def _smallest(table: Floats, count: int) -> Integers:
    """The columns of each row's `count` smallest values, smallest first.

    The columns are divided into groups. The k smallest values must lie in the k groups with the
    smallest minima, so only those groups are searched.
    """
    minima = table.reshape(len(table), _GROUP_SIZE, -1).min(axis=1)
    groups = _partition(minima, count)[:, :, None]
    members = (groups + minima.shape[1] * np.arange(_GROUP_SIZE)).reshape(len(table), -1)
    rows = np.arange(len(table))[:, None]
    values = table.ravel().take(members + rows * table.shape[1])
    places = _partition(values, count)
    return members[rows, places[rows, np.argsort(values[rows, places], axis=1)]]


def _smallest_with_ties(table: Floats, count: int, rows: int) -> Integers:
    """As `_smallest`, but ties do not depend on the groups, and equal values are in row order."""
    if rows < 4 * _GROUP_SIZE * (count + 1):  # the groups would rule out too little
        found = _partition(table[:, :rows], count)
    else:
        found = _smallest(table, count + 1)
        last, runner_up = np.take_along_axis(table, found[:, -2:], axis=1).T
        found, tied = found[:, :-1], ~(last < runner_up)
        found[tied] = _partition(table[tied, :rows], count)
    order = np.lexsort((found, np.take_along_axis(table, found, axis=1)))
    return np.take_along_axis(found, order, axis=1)
